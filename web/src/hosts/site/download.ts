import type { Asset } from "./manifest";

/** The build compresses its files itself, because many hosts do not. Gzip's checksum also shows any damage. */
async function read(asset: Asset, cache: RequestCache, onProgress: (bytes: number) => void): Promise<ArrayBuffer> {
  const response = await fetch(asset.path, { cache });
  if (!response.ok || !response.body) throw new Error(`status ${response.status}`);
  let arrived = 0;
  const counter = new TransformStream({
    transform(chunk, onward) {
      arrived += chunk.length;
      onProgress(arrived);
      onward.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/** A name never changes its content, so any cached copy will do, whatever the host says. A bad one is replaced. */
export function download(asset: Asset, onProgress: (bytes: number) => void = () => {}): Promise<ArrayBuffer> {
  return read(asset, "force-cache", onProgress)
    .catch(() => read(asset, "reload", onProgress))
    .catch((cause) => {
      const reason =
        location.protocol === "file:"
          ? "This folder must be opened through a web server, such as “python -m http.server”."
          : "A file did not arrive whole. Check your connection.";
      throw new Error(reason, { cause });
    });
}

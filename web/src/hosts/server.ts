import type { Host } from "./host";

const HEARTBEAT_MS = 1500;
export const GONE =
  "cutline has stopped, so nothing new can be counted. Start it again and open the address it prints.";

const token = new URLSearchParams(location.search).get("token") ?? "";
const endpoint = (path: string, extra = {}) => `${path}?${new URLSearchParams({ token, ...extra })}`;

function unwrap(status: number, body: string) {
  if (status === 200) return JSON.parse(body);
  throw new Error(status ? body : GONE);
}

async function post(view: string, parameters: object) {
  const request = { method: "POST", body: JSON.stringify(parameters) };
  const response = await fetch(endpoint(`api/${view}`), request).catch(() => null);
  return unwrap(response?.status ?? 0, (await response?.text()) ?? "");
}

export function serverHost(): Host {
  return {
    kind: "server",
    ask: (view, parameters = {}) => post(view, parameters),
    // Polling, because browsers allow six open connections to a server and a stream per tab would use them up.
    watch(onChange) {
      setInterval(async () => {
        if (document.hidden) return;
        const response = await fetch(endpoint("alive")).catch(() => null);
        onChange(response?.ok ?? false);
      }, HEARTBEAT_MS);
    },
    // `fetch` cannot report an upload's progress.
    upload: (file, onProgress, signal) =>
      new Promise<XMLHttpRequest>((resolve) => {
        const request = new XMLHttpRequest();
        request.open("POST", endpoint("upload", { name: file.name }));
        request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
        request.onloadend = () => resolve(request);
        signal.onabort = () => request.abort();
        request.send(file);
      }).then((request) => unwrap(request.status, request.responseText)),
  };
}

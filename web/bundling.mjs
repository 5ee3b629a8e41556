// What the package's bundle and the static site's share.
import { readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";

const shared = {
  bundle: true,
  minify: true,
  write: false,
  target: ["es2022", "chrome123", "firefox120", "safari17.5"],
};

/** One ES module, with `styles` as the text of STYLES, and the folders of the libraries that went into it. */
export async function bundle(entry, { styles, ...options } = {}) {
  const css = styles && (await build({ ...shared, entryPoints: [styles] })).outputFiles[0].text;
  const { outputFiles, metafile } = await build({
    ...shared,
    entryPoints: [entry],
    format: "esm",
    define: { STYLES: JSON.stringify(css ?? "") },
    metafile: true,
    ...options,
  });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const libraries = inputs.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  return { code: outputFiles[0].text, libraries };
}

/** The bundled libraries' licences ask that their notices travel with them. Those that share a text give it once. */
export function notices(libraries) {
  const names = new Map();
  for (const library of [...new Set(libraries)].sort()) {
    const files = readdirSync(library).filter((name) => /^(licen[cs]e|notice)/i.test(name));
    if (!files.length) throw new Error(`${library} has no licence file.`);
    const text = files.map((name) => readFileSync(`${library}/${name}`, "utf8")).join("\n");
    names.set(text, [...(names.get(text) ?? []), library.split("node_modules/").pop()]);
  }
  return [...names].map(([text, sharing]) => `${sharing.join("\n")}\n\n${text}`).join("\n\n");
}

// Writes the static site: node site/build.mjs WHEELS FOLDER, where WHEELS holds requirements.txt as installed for wasm.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { loadPyodide } from "pyodide";
import { bundle } from "../bundling.mjs";
import { licences } from "./licences.mjs";

const [wheels, folder] = process.argv.slice(2).map((path) => resolve(path));
const files = new Map();

/** Its name follows from its content, so it can be cached for good, and two builds never mix. Some hosts would unpack a .gz. */
function asset(name, content) {
  const packed = gzipSync(content);
  const path = `assets/${name}-${createHash("sha256").update(packed).digest("hex").slice(0, 16)}.bin`;
  files.set(path, packed);
  return { path, bytes: packed.length };
}

const [page, worker, helpers] = await Promise.all([
  bundle("src/hosts/site/main.ts", { styles: "src/hosts/site/site.css" }),
  bundle("src/hosts/site/worker.ts", { external: ["node:*", "ws"] }),
  bundle("site/openings.ts"),
]);
const { connect, openings } = await import(`data:text/javascript,${encodeURIComponent(helpers.code)}`);

const pyodide = await loadPyodide({ env: { PYTHONDONTWRITEBYTECODE: "1", PYTHONPATH: "/wheels:/src:/site" } });
for (const [place, root] of [
  ["/wheels", wheels],
  ["/src", "../src"],
  ["/site", "site"],
])
  pyodide.mountNodeFS(place, resolve(root));
pyodide.pyimport("importlib").invalidate_caches();
const reply = connect(pyodide);

function answered(view, parameters) {
  const json = reply(view, JSON.stringify(parameters));
  const { error } = JSON.parse(json);
  if (error) throw new Error(`The site's Python could not answer "${view}": ${error}`);
  return json;
}

const start = JSON.parse(answered("start", {})).answer;
const counted = openings(start).map(({ key, view, parameters }) => [key, asset(view, answered(view, parameters))]);

const pack = (...place) =>
  pyodide
    .pyimport("packing")
    .pack(...place)
    .toJs();
const runtime = {
  worker: worker.code,
  wasm: readFileSync("node_modules/pyodide/pyodide.asm.wasm"),
  lock: JSON.stringify({ info: pyodide.lockfile.info, packages: {} }),
  stdlib: pack(pyodide.runPython("import sys; next(path for path in sys.path if path.endswith('.zip'))")),
  libraries: pack("/wheels"),
  cutline: pack("/src", "cutline", 0),
};
const manifest = {
  start,
  counted: Object.fromEntries(counted),
  runtime: Object.fromEntries(Object.entries(runtime).map(([name, content]) => [name, asset(name, content)])),
  installer: `cutline-${pyodide.pyimport("cutline").__version__}-py3-none-any.whl`,
};
files.set(
  "LICENSES.txt",
  licences([...page.libraries, ...worker.libraries], wheels, pyodide.pyimport("sys").copyright),
);
files.set("index.html", pyodide.pyimport("cutline.page.shell").site_document(page.code, JSON.stringify(manifest)));

// Other files in the folder, such as a host's settings, are left alone.
rmSync(`${folder}/assets`, { recursive: true, force: true });
mkdirSync(`${folder}/assets`, { recursive: true });
for (const [path, content] of files) writeFileSync(`${folder}/${path}`, content);

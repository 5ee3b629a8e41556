// Bundles the page into one ES module, which the server, the notebook widget and the report all load.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const folder = "../src/cutline/static";
const shared = { bundle: true, minify: true, target: ["es2022", "chrome123", "firefox120", "safari17.5"] };

const styles = await build({ ...shared, entryPoints: ["src/styles/index.css"], write: false });
const { metafile } = await build({
  ...shared,
  entryPoints: ["src/main.ts"],
  outfile: `${folder}/cutline.js`,
  format: "esm",
  define: { STYLES: JSON.stringify(styles.outputFiles[0].text) },
  metafile: true,
});

// The bundled libraries' licences ask that their notices travel with them.
const bundled = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
const libraries = new Set(bundled.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const notices = [...libraries].sort().map((library) => {
  const licence = readdirSync(library).find((name) => /^licen[cs]e/i.test(name));
  return `${library.split("node_modules/").pop()}\n\n${readFileSync(`${library}/${licence}`, "utf8")}`;
});
writeFileSync(`${folder}/THIRD_PARTY.txt`, notices.join("\n\n"));

// Bundles the page into one ES module, which the server, the notebook widget and the report all load.
import { mkdirSync, writeFileSync } from "node:fs";
import { bundle, notices } from "./bundling.mjs";

const folder = "../src/cutline/static";
const { code, libraries } = await bundle("src/main.ts", { styles: "src/styles/index.css" });

mkdirSync(folder, { recursive: true });
writeFileSync(`${folder}/cutline.js`, code);
writeFileSync(`${folder}/THIRD_PARTY.txt`, notices(libraries));

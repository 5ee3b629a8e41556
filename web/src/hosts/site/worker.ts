/** Runs Python away from the page's thread. Its first message brings the files, and each later one a question. */
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { messageOf } from "../../format";
import type { Question, Reply, Runtime } from "./manifest";
import { connect } from "./python";

const reply = (message: Reply) => postMessage(message);
const fail = (error: unknown) => reply({ failure: messageOf(error) });

async function start({ wasm, stdlib, libraries, cutline, lock }: Runtime<ArrayBuffer>) {
  // Pyodide would fetch these two itself, and after a failure to compile would wait for ever.
  self.fetch = async () => new Response(stdlib);
  WebAssembly.instantiateStreaming = (_, imports) => {
    const instance = WebAssembly.instantiate(wasm, imports);
    instance.catch(fail);
    return instance;
  };
  const lockFileContents = new TextDecoder().decode(lock);
  const pyodide = await loadPyodide({ indexURL: `${location.origin}/`, lockFileContents, createPyodideModule });
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const archive of [libraries, cutline]) pyodide.unpackArchive(archive, "zip", { extractDir });
  return connect(pyodide);
}

self.onmessage = async ({ data }: MessageEvent<Runtime<ArrayBuffer>>) => {
  try {
    const answer = await start(data);
    self.onmessage = ({ data: { id, view, parameters } }: MessageEvent<Question>) =>
      reply({ id, json: answer(view, parameters) });
    reply({ started: true });
  } catch (error) {
    fail(error);
  }
};

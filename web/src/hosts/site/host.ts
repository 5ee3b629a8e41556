/** Answers from what the build counted until Python has loaded, and from then on from Python in a worker. */
import { sum } from "d3";
import { messageOf } from "../../format";
import type { Host } from "../host";
import { download } from "./download";
import { type Asset, type Manifest, type Question, questionKey, type Reply, type Runtime } from "./manifest";

export interface Loading {
  stage: "downloading" | "starting" | "ready" | "failed";
  arrived: number;
  total: number;
  /** The parameters of each question that waits for Python. */
  awaited: Set<{ scene?: boolean }>;
  reason?: string;
}

type Ask = (view: string, parameters: object) => Promise<string>;

const NO_PYTHON = "Without Python, nothing new can be counted.";

/** If the worker fails, `onFailure` is called and nothing more is answered. */
function startWorker(files: Runtime<ArrayBuffer>, onFailure: (detail: string) => void): Promise<Ask> {
  const script = URL.createObjectURL(new Blob([files.worker], { type: "text/javascript" }));
  const worker = new Worker(script, { type: "module" });
  const waiting = new Map<number, (json: string) => void>();
  let asked = 0;
  const ask: Ask = (view, parameters) =>
    new Promise((resolve) => {
      waiting.set(++asked, resolve);
      worker.postMessage({ id: asked, view, parameters: JSON.stringify(parameters) } satisfies Question);
    });
  const fail = (trace = "its worker did not start") => {
    worker.terminate();
    onFailure(`This browser could not run it (${trace.trim().split("\n").pop()}).`);
  };
  return new Promise((resolve) => {
    worker.onerror = ({ message }) => fail(message);
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if ("started" in data) return resolve(ask);
      if ("failure" in data) return fail(data.failure);
      waiting.get(data.id)?.(data.json);
      waiting.delete(data.id);
    };
    worker.postMessage(files, Object.values(files));
  });
}

class Python {
  readonly state: Loading;
  private loading: Promise<Ask> | undefined;
  private readonly failure = new AbortController();

  constructor(
    private readonly runtime: Runtime<Asset>,
    private readonly show: (state: Loading) => void,
  ) {
    const total = sum(Object.values(runtime), ({ bytes }) => bytes);
    this.state = { stage: "downloading", arrived: 0, total, awaited: new Set() };
  }

  load(): Promise<Ask> {
    this.loading ??= new Promise((resolve) => this.start().then(resolve, (error) => this.fail(messageOf(error))));
    return this.loading;
  }

  /** While Python loads an outdated question is dropped, since the next may have been counted already. */
  async ask(view: string, parameters: object, outdated?: AbortSignal): Promise<string> {
    const signals = [this.failure.signal, ...(outdated && this.state.stage !== "ready" ? [outdated] : [])];
    const over = new AbortController();
    this.state.awaited.add(parameters);
    this.update({});
    return new Promise<string>((resolve, reject) => {
      for (const signal of signals) {
        signal.throwIfAborted();
        signal.addEventListener("abort", () => reject(signal.reason), { signal: over.signal });
      }
      this.load().then((ask) => {
        if (!over.signal.aborted) ask(view, parameters).then(resolve);
      });
    }).finally(() => {
      over.abort();
      this.state.awaited.delete(parameters);
      this.update({});
    });
  }

  private async start(): Promise<Ask> {
    const files = {} as Runtime<ArrayBuffer>;
    this.update({});
    // One at a time, or they would take all of the browser's connections and a lesson's picture would have to wait.
    for (const [name, asset] of Object.entries(this.runtime)) {
      const before = this.state.arrived;
      files[name as keyof typeof files] = await download(asset, (bytes) => this.update({ arrived: before + bytes }));
    }
    this.update({ stage: "starting" });
    const ask = await startWorker(files, (detail) => this.fail(detail));
    this.update({ stage: "ready" });
    return ask;
  }

  private update(change: Partial<Loading>): void {
    this.show(Object.assign(this.state, change));
  }

  private fail(detail: string): void {
    const what = this.state.stage === "ready" ? "Python has stopped." : "Python failed to load.";
    this.update({ stage: "failed", reason: `${what} ${detail}` });
    this.failure.abort(new Error(NO_PYTHON));
  }
}

export function siteHost({ start, counted, runtime, installer }: Manifest, show: (state: Loading) => void): Host {
  const python = new Python(runtime, show);
  return {
    kind: "site",
    installer: new URL(installer, location.href).href,
    async ask(view, parameters: { scene?: boolean } = {}, outdated = undefined) {
      if (view === "start") return start;
      const asset = python.state.stage !== "ready" && counted[questionKey(view, parameters)];
      const known = asset && (await download(asset).catch(() => null));
      python.load(); // only now, so that the first picture has the connection to itself
      const json = known ? new TextDecoder().decode(known) : await python.ask(view, parameters, outdated);
      const { answer, error } = JSON.parse(json);
      if (error) throw new Error(error);
      return parameters.scene === false ? { ...answer, scene: null } : answer;
    },
  };
}

/** A stand-in for Python whose answers are released by hand, so that a test decides the order of events. */
import type { Host } from "../src/hosts/host";
import type { Packed, Query, Start } from "../src/protocol";
import { Page } from "../src/state/page";

Object.assign(globalThis, { window: globalThis });

export const OPENING = {
  source: {
    simulation: { quality: 0.6, balance: 0.5, samples: 500, seed: 0 },
    dataset: null,
    model: 0,
    prevalence: "",
    volume: "",
  },
  goal: {
    objective: "f1",
    costs: { fp: "1", fn: "5", tp: "0" },
    where: [],
    guarantee: null,
    every_group: false,
    rule: "cut",
    clear: [],
    fallback: "",
  },
  threshold: "0.5",
  search: false,
  clear: "",
  part: null,
} as unknown as Query;
export const START = { query: OPENING, simulation: OPENING.source.simulation, metrics: [] } as unknown as Start;
/** Where every search ends. */
export const BEST = "0.25";

export function table(columns: Record<string, number[]>): Packed {
  const pack = (values: number[]) => Buffer.from(new Float64Array(values).buffer).toString("base64");
  const packed = Object.entries(columns).map(([name, values]) => [name, pack(values)]);
  return { texts: columns.threshold.map(String), columns: Object.fromEntries(packed) };
}

function view(asked: Query & { scene: boolean }) {
  const threshold = Number(asked.search ? BEST : asked.threshold);
  const stops = table({ threshold: [1, 0.75, 0.5, 0.25, 0], is_round: [1, 1, 1, 1, 1] });
  const scene = { data: { lower_is_positive: false }, stops, histograms: { linear: {}, logit: {} }, axis: "linear" };
  const band = asked.goal.rule === "band" && { clear: table({ threshold: [Number(asked.clear)] }) };
  return { scene: asked.scene ? scene : null, point: { stop: table({ threshold: [threshold] }), band } };
}

export const turn = () => new Promise((resolve) => setImmediate(resolve));

export async function openPage(extras: Partial<Host> = {}) {
  const questions: { asked: Query & { scene: boolean }; answer(): Promise<unknown>; refuse(): Promise<unknown> }[] = [];
  let isOpen = false;
  const ask = (name: string, asked: Query & { scene: boolean }) =>
    new Promise((resolve, reject) => {
      if (!isOpen) return resolve(name === "start" ? START : view(asked));
      const then = (act: () => void) => () => Promise.resolve().then(act).then(turn);
      questions.push({ asked, answer: then(() => resolve(view(asked))), refuse: then(() => reject(new Error("No."))) });
    });
  const page = await Page.open({ kind: "server", ask, ...extras } as Host, () => null);
  isOpen = true;
  return { page, questions };
}

/** What the build tells the page, and what the page and its worker tell each other. */
import type { Start } from "../../protocol";

/** A gzipped file, named after its content. */
export interface Asset {
  path: string;
  bytes: number;
}

export type Runtime<File> = Record<"worker" | "wasm" | "lock" | "stdlib" | "libraries" | "cutline", File>;

export interface Manifest {
  start: Start;
  /** Answers that were worked out by the build, under `questionKey`. */
  counted: Record<string, Asset>;
  runtime: Runtime<Asset>;
  installer: string;
}

export type Question = { id: number; view: string; parameters: string };
export type Reply = { started: true } | { failure: string } | { id: number; json: string };

const sorted = (_: string, value: unknown) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** The same whatever the order of the fields, and whether or not the scene is wanted too. */
export const questionKey = (view: string, parameters: object) =>
  JSON.stringify([view, { ...parameters, scene: undefined }], sorted);

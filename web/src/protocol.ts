/** What the page asks and what Python answers (`cutline.views.page`). An undefined number arrives as null. */

export type Maybe = number | null;
export type Cell = "tp" | "fp" | "fn" | "tn";
export type AxisKind = "linear" | "log" | "logit";

export interface Simulation {
  quality: number;
  balance: number;
  samples: number;
  seed: number;
}

/** Either `simulation` or `dataset` is set. Numbers that the user typed stay text, for Python to check. */
export interface Source {
  simulation: Simulation | null;
  dataset: string | null;
  model: number;
  prevalence: string;
  volume: string;
}

export interface Constraint {
  metric: string;
  operator: string;
  bound: string;
}

export interface Goal {
  objective: string;
  costs: { fp: string; fn: string; tp: string };
  where: Constraint[];
  guarantee: Maybe;
  every_group: boolean;
}

/** With `search`, the goal picks the threshold, and `threshold` is shown only if none meets the constraints. */
export interface Query {
  source: Source;
  goal: Goal;
  threshold: string;
  search: boolean;
}

export interface Metric {
  name: string;
  title: string;
  meaning: string;
  formula: string;
  undefined: string;
  is_share: boolean;
  can_be_goal: boolean;
  /** Whether a constraint on it is usually "at least". */
  wants_floor: boolean;
}

export interface Start {
  query: Query;
  simulation: Simulation;
  metrics: Metric[];
  upload_limit: number;
  download_limit: number;
}

/** A row per threshold, from flagging nothing to flagging all. A column is base64 of little-endian float64. */
export interface Table {
  texts: string[];
  columns: Record<string, string>;
}

export interface Estimate {
  value: Maybe;
  low: Maybe;
  high: Maybe;
  method?: string;
  truth?: Maybe;
}

export interface Histogram {
  edges: number[];
  ticks: number[];
  positives: number[];
  negatives: number[];
}

export interface Data {
  name: string;
  score: string;
  positive: string;
  negative: string;
  rows: number;
  base_rate: number;
  notes: string[];
  warnings: string[];
  lower_is_positive: boolean;
  by: string | null;
  models: string[];
}

export interface Scene {
  data: Data;
  auc: Estimate;
  average_precision: Estimate;
  flag_nothing_accuracy: Maybe;
  stops: Table;
  slider: { min: number; max: number; step: number };
  histograms: Partial<Record<AxisKind, Histogram>>;
  axis: AxisKind;
  /** Each row's score, the first to be flagged first. Only for small data. */
  dots: { positives: number[]; negatives: number[] } | null;
  rivals: { name: string; stops: Table }[];
}

export interface Fact {
  label: string;
  text: string;
}

export interface Status {
  status: string;
  text: string;
}

export interface Point {
  stop: Table;
  searched: boolean;
  infeasible: string | null;
  rule: string;
  why: string;
  equivalent: string;
  methods: Record<string, string>;
  constraints: Status[];
  qualifying: [number, number][] | null;
  near_best: [number, number] | null;
  money: string[];
  warnings: string[];
  recipes: Fact[];
}

export interface Validation {
  expected: Record<string, Maybe>;
  text: string;
}

export interface Groups {
  threshold: string;
  ranked_by: string;
  total: number;
  rows: { name: string; rows: number; counts: Record<Cell, number>; rates: Record<string, Estimate> }[];
}

export interface Models {
  rows: { name: string; auc: Estimate; average_precision: Estimate; difference: string; match: string }[];
}

export interface Diagnostics {
  ranking: Fact[];
  /** Why the scores cannot be read as probabilities, if they cannot. */
  reason: string | null;
  calibration: Fact[];
  reliability: { score: number; rate: number; low: Maybe; high: Maybe }[];
  benefit: { risk: number; model: number; all: number }[];
}

export interface Cases {
  columns: string[];
  rows: string[][];
  total: number;
}

export interface Preview {
  upload: string;
  columns: string[];
  rows: string[][];
  sheets: string[];
  sheet: string | null;
  label: string | null;
  score: string | null;
  /** For each column with few distinct values, those values. */
  values: Record<string, string[]>;
  /** For those whose values leave no doubt, the positive class. */
  positives: Record<string, string>;
}

export interface SignOff {
  summary: string[];
  metrics: { head: string[]; rows: string[][]; note: string };
  matrix_note: string | null;
  constraints: Status[];
  outlook: string[];
  warnings: string[];
  provenance: Fact[];
  methods: string;
  cases: Partial<Record<Cell, Cases>> | null;
}

export interface Views {
  start: Start;
  view: { scene: Scene | null; point: Point };
  /** Null when it would take long and was not insisted on. */
  validation: Validation | null;
  groups: Groups;
  models: Models;
  diagnostics: Diagnostics;
  cases: Cases;
  cases_file: string;
  decision_file: string;
  report_file: string;
  preview: Preview;
  open: Query;
  discard: null;
  sign_off: SignOff;
}

export interface Host {
  kind: "server" | "notebook" | "report";
  ask<Name extends keyof Views>(view: Name, parameters?: object): Promise<Views[Name]>;
  upload?(file: File, onProgress: (share: number) => void, signal: AbortSignal): Promise<Preview>;
  /** The query to open with, if the host remembers one. */
  restore?(start: Start): Query;
  /** Calls back whenever Python goes away or returns. */
  watch?(onChange: (alive: boolean) => void): void;
  /** Called with each query that Python has answered, and the threshold it led to. */
  settled?(query: Query, threshold: string): void;
}

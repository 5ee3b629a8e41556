// Written by make_protocol.py from cutline.page.protocol, which is the place to change it.

export type Maybe = number | null;
export type Cell = "fn" | "fp" | "tn" | "tp";
export type AxisKind = "linear" | "log" | "logit";

/** `total` counts the data's own rows, whatever each stands for. */
export interface Cases {
  columns: string[];
  more_columns: number;
  rows: string[][];
  total: number;
}

/** `values` is for columns with few distinct ones, and `positives` for those whose positive class is clear. */
export interface FirstLook {
  columns: string[];
  file: string;
  options: Record<string, string | boolean | string[]>;
  positives: Record<string, string>;
  rows: string[][];
  sheets: string[];
  values: Record<string, string[]>;
}

export interface Fact {
  label: string;
  text: string;
}

/** `reason` says why the scores cannot be read as probabilities, if they cannot. */
export interface Diagnostics {
  benefit: (Record<"all" | "model" | "risk", number>)[];
  figures: Fact[];
  reason: string | null;
  reliability: (Record<"high" | "low" | "rate" | "score", number>)[];
}

export interface Estimate {
  high: number | null;
  low: number | null;
  method?: string;
  truth?: number | null;
  value: number | null;
}

export interface GroupRow {
  counts: Record<"fn" | "fp" | "tn" | "tp", number>;
  name: string;
  rates: Record<string, Estimate>;
  rows: number;
}

export interface GroupsView {
  ranked_by: string;
  rows: GroupRow[];
  threshold: string;
  total: number;
}

export interface ModelRow {
  auc: Estimate;
  average_precision: Estimate;
  difference: string;
  match: string;
  name: string;
}

export interface ModelsView {
  rows: ModelRow[];
}

export interface Simulation {
  quality: number;
  balance: number;
  samples: number;
  seed: number;
}

/** Either `simulation` or `dataset` is set. Numbers that the user typed stay text, for Python to read. */
export interface Source {
  simulation: Simulation | null;
  dataset: string | null;
  model: number;
  prevalence: string;
  volume: string;
}

export interface Costs {
  fp: string;
  fn: string;
  tp: string;
}

export interface Limit {
  metric: string;
  operator: string;
  bound: string;
}

/** In a band, `where` binds the cut that flags and `clear` the one that clears. `fallback` is for "each". */
export interface Goal {
  objective: string;
  costs: Costs;
  where: Limit[];
  guarantee: number | null;
  every_group: boolean;
  rule: "band" | "cut" | "each";
  clear: Limit[];
  fallback: string;
}

/** With `search` the goal picks the threshold. If it cannot, `threshold` is shown, or best F1 if that is empty. */
export interface Query {
  source: Source;
  goal: Goal;
  threshold: string;
  search: boolean;
  clear: string;
  part: string | null;
}

/** Only a hint or a warning names options, which a view must spell. */
export interface Text {
  kind: "text";
  text: string;
  tone: "hint" | "plain" | "quiet" | "warning";
}

export interface Status {
  status: string;
  text: string;
}

export interface Statuses {
  kind: "statuses";
  items: Status[];
}

export interface Grid {
  kind: "grid";
  head: string[];
  rows: string[][];
  note: string | null;
  meanings: string[];
}

export interface Facts {
  kind: "facts";
  items: Fact[];
}

export interface Code {
  kind: "code";
  text: string;
}

export interface Section {
  name: string;
  title: string | null;
  blocks: (Text | Statuses | Grid | Facts | Code)[];
}

export interface Parts {
  names: string[];
  sections: Section[];
}

export interface SignOff {
  cases: Record<"fn" | "fp" | "tn" | "tp", Cases> | null;
  sections: Section[];
}

export interface MetricInfo {
  can_be_goal: boolean;
  formula: string;
  is_share: boolean;
  meaning: string;
  name: string;
  title: string;
  undefined: string;
  wants_floor: boolean;
}

/** An option of the form that opens a file. */
export interface Control {
  can_be_false: boolean;
  help: string;
  kind: "classes" | "ids" | "keys" | "number" | "scores" | "sizes" | "switch" | "text" | "texts" | "times";
  name: string;
  names_a_column: boolean;
  title: string;
}

export interface Start {
  amounts: MetricInfo[];
  controls: Control[];
  download_limit: number;
  metrics: MetricInfo[];
  query: Query;
  simulation: Simulation;
  upload_limit: number;
}

export interface Outlook {
  expected: Record<string, number | null>;
  text: string;
}

/** A row for each threshold, from flagging nothing to flagging all. A column is base64 of little-endian float64. */
export interface Packed {
  columns: Record<string, string>;
  texts: string[];
}

/** `shares` has an estimate for each kind of share and each route. */
export interface BandView {
  clear: Packed;
  shares: Record<string, Record<string, Estimate>>;
}

export interface Part {
  key: "group" | "label";
  name: string;
}

/** With a `band`, `stop` is its cut that flags. With a `part`, it is that group's or label's. */
export interface PointView {
  band: BandView | null;
  constraints: Status[];
  equivalent: string;
  infeasible: string | null;
  methods: Record<string, string>;
  money: string[];
  near_best: [number, number] | null;
  part: Part | null;
  qualifying: [number, number][] | null;
  recipes: Fact[];
  rule: string;
  searched: boolean;
  stop: Packed;
  warnings: string[];
  why: string;
}

/** A stretch of scores that has no labels. */
export interface Unlabelled {
  reason: string;
  scores: [number, number];
}

/** `scale` says what the counts are counts of. With `can_reopen`, other columns can be picked. */
export interface Data {
  base_rate: number;
  blind: Unlabelled | null;
  by: string | null;
  can_reopen: boolean;
  is_counted: boolean;
  is_timed: boolean;
  lower_is_positive: boolean;
  models: string[];
  name: string;
  negative: string;
  notes: string[];
  positive: string;
  rows: number;
  scale: string;
  score: string;
  warnings: string[];
}

export interface Histogram {
  edges: number[];
  negatives: number[];
  positives: number[];
  ticks: number[];
}

export interface Rival {
  name: string;
  stops: Packed;
}

/** `dots` has each row's score, the first to be flagged first, but only for small data. */
export interface Scene {
  auc: Estimate;
  average_precision: Estimate;
  axis: "linear" | "log" | "logit";
  data: Data;
  dots: Record<"negatives" | "positives", number[]> | null;
  flag_nothing_accuracy: number | null;
  histograms: Record<string, Histogram>;
  rivals: Rival[];
  slider: Record<"max" | "min" | "step", number>;
  stops: Packed;
}

export interface View {
  point: PointView;
  scene: Scene | null;
}

/** A window is its value and the ends of its interval. `broken` and `late` hold the positions of such windows. */
export interface Series {
  broken: number[];
  is_share: boolean;
  late: number[];
  limits: number[];
  name: string;
  title: string;
  windows: ([number | null, number | null, number | null])[];
}

export interface WindowsView {
  edges: string[];
  every: string;
  sections: Section[];
  series: Series[];
}

/** `validation` is null when it would take long and was not insisted on. */
export interface Views {
  cases: Cases;
  cases_file: string;
  columns: FirstLook;
  decision_file: string;
  diagnostics: Diagnostics;
  discard: null;
  groups: GroupsView;
  models: ModelsView;
  open: Query;
  parts: Parts;
  preview: FirstLook;
  report_file: string;
  sign_off: SignOff;
  start: Start;
  validation: Outlook | null;
  view: View;
  windows: WindowsView;
}

import type { FirstLook, Query, Views } from "../protocol";

export interface Host {
  kind: "server" | "notebook" | "report" | "site";
  /** Once `outdated` is aborted, a host that would take long may reject with its reason. */
  ask<Name extends keyof Views>(view: Name, parameters?: object, outdated?: AbortSignal): Promise<Views[Name]>;
  upload?(file: File, onProgress: (share: number) => void, signal: AbortSignal): Promise<FirstLook>;
  /** For a host that cannot open files: the address of cutline as a package, which can. */
  installer?: string;
  /** Calls back whenever Python goes away or returns. */
  watch?(onChange: (alive: boolean) => void): void;
  /** Called with each query that Python has answered, and the thresholds it led to. */
  settled?(query: Query, lines: Pick<Query, "threshold" | "clear">): void;
  /** Calls back when Python, or another display of the same widget, sets the query. */
  follow?(onQuery: (query: Query) => void): void;
}

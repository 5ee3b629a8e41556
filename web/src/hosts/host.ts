import type { FirstLook, Query, Views } from "../protocol";

export interface Host {
  kind: "server" | "notebook" | "report";
  ask<Name extends keyof Views>(view: Name, parameters?: object): Promise<Views[Name]>;
  upload?(file: File, onProgress: (share: number) => void, signal: AbortSignal): Promise<FirstLook>;
  /** Calls back whenever Python goes away or returns. */
  watch?(onChange: (alive: boolean) => void): void;
  /** Called with each query that Python has answered, and the threshold it led to. */
  settled?(query: Query, threshold: string): void;
  /** Calls back when Python, or another display of the same widget, sets the query. */
  follow?(onQuery: (query: Query) => void): void;
}

import type { FirstLook, Query, Start, Views } from "../protocol";

export interface Host {
  kind: "server" | "notebook" | "report";
  ask<Name extends keyof Views>(view: Name, parameters?: object): Promise<Views[Name]>;
  upload?(file: File, onProgress: (share: number) => void, signal: AbortSignal): Promise<FirstLook>;
  /** The query to open with, if the host remembers one. */
  restore?(start: Start): Query;
  /** Calls back whenever Python goes away or returns. */
  watch?(onChange: (alive: boolean) => void): void;
  /** Called with each query that Python has answered, and the threshold it led to. */
  settled?(query: Query, threshold: string): void;
}

import type { Views } from "../protocol";
import type { Host } from "./host";

/** Answers from the views that Python worked out when it wrote the file. */
export function reportHost(recorded: Views): Host {
  return { kind: "report", ask: async (view) => recorded[view] };
}

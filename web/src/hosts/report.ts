import type { Host, Views } from "../protocol";

/** Answers from the views that Python worked out when it wrote the file. */
export function reportHost(recorded: Views): Host {
  return { kind: "report", ask: async (view) => recorded[view] };
}

import type { Host, Query, Simulation } from "../protocol";

const HEARTBEAT_MS = 1500;
const BURST_MS = 120;
export const GONE =
  "cutline has stopped, so nothing new can be counted. Start it again and open the address it prints.";

const address = () => new URL(location.href);
const token = address().searchParams.get("token") ?? "";
const endpoint = (path: string, extra = {}) => `${path}?${new URLSearchParams({ token, ...extra })}`;

function unwrap(status: number, body: string) {
  if (status === 200) return JSON.parse(body);
  throw new Error(status ? body : GONE);
}

async function post(view: string, parameters: object) {
  const request = { method: "POST", body: JSON.stringify(parameters) };
  const response = await fetch(endpoint(`api/${view}`), request).catch(() => null);
  return unwrap(response?.status ?? 0, (await response?.text()) ?? "");
}

/** The address holds a tab's whole state, so a reload or a copied link shows the same thing. */
function writeAddress(query: Query, threshold: string, opening: Query, isNewData: boolean): void {
  const { simulation, ...source } = query.source;
  const fields: Record<string, unknown> = { token, ...simulation, ...source, threshold, search: query.search && 1 };
  const goal = JSON.stringify(query.goal);
  if (goal !== JSON.stringify(opening.goal)) fields.goal = goal;
  const kept = Object.entries(fields).filter(([name, value]) => value || name === "quality" || name === "seed");
  const pairs = kept.filter(([, value]) => value != null).map(([name, value]) => [name, String(value)]);
  history[isNewData ? "pushState" : "replaceState"](null, "", `?${new URLSearchParams(pairs)}`);
}

function readAddress(opening: Query, defaults: Simulation): Query {
  const fields = address().searchParams;
  const settings = Object.keys(defaults).filter((name) => fields.has(name));
  if (!settings.length && !fields.has("dataset") && !fields.has("threshold")) return opening;
  const dataset = fields.get("dataset") ?? (settings.length ? null : opening.source.dataset);
  const simulation = { ...defaults, ...Object.fromEntries(settings.map((name) => [name, Number(fields.get(name))])) };
  return {
    source: {
      simulation: dataset ? null : simulation,
      dataset,
      model: Number(fields.get("model")),
      prevalence: fields.get("prevalence") ?? "",
      volume: fields.get("volume") ?? "",
    },
    goal: { ...opening.goal, ...JSON.parse(fields.get("goal") ?? "{}") },
    threshold: fields.get("threshold") ?? "0.5",
    search: fields.has("search"),
  };
}

export function serverHost(): Host {
  let opening: Query;
  let written: Query | undefined;
  let [pendingWrite, lastChange] = [0, -Infinity];
  // Opening or closing a file is a step in the history, and the address is all that it takes to go back.
  addEventListener("popstate", () => location.reload());
  return {
    kind: "server",
    ask: (view, parameters = {}) => post(view, parameters),
    restore(start) {
      opening = start.query;
      return readAddress(opening, start.simulation);
    },
    settled(query, threshold) {
      // Changing the address is slow and browsers ration it, so a burst of changes writes only its last.
      clearTimeout(pendingWrite);
      const write = () => {
        writeAddress(query, threshold, opening, query.source.dataset !== (written ?? query).source.dataset);
        written = query;
      };
      if (performance.now() - lastChange > BURST_MS) write();
      else pendingWrite = window.setTimeout(write, BURST_MS);
      lastChange = performance.now();
    },
    // Polling, because browsers allow six open connections to a server and a stream per tab would use them up.
    watch(onChange) {
      setInterval(async () => {
        if (document.hidden) return;
        const response = await fetch(endpoint("alive")).catch(() => null);
        onChange(response?.ok ?? false);
      }, HEARTBEAT_MS);
    },
    // `fetch` cannot report an upload's progress.
    upload: (file, onProgress, signal) =>
      new Promise<XMLHttpRequest>((resolve) => {
        const request = new XMLHttpRequest();
        request.open("POST", endpoint("upload", { name: file.name }));
        request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
        request.onloadend = () => resolve(request);
        signal.onabort = () => request.abort();
        request.send(file);
      }).then((request) => unwrap(request.status, request.responseText)),
  };
}

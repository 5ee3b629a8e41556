/** The address holds a tab's whole state, so a reload, a copied link and Back all show the same thing. */
import { LESSONS, placeOf } from "../lessons/lessons";
import type { AxisKind, Query, Start } from "../protocol";

const BURST_MS = 120;
const HEIGHTS = ["counts", "shares", "log"] as const;
const AXES: AxisKind[] = ["linear", "log", "logit"];

export interface Place {
  query: Query;
  display: { lesson?: string; heights?: (typeof HEIGHTS)[number]; axis?: AxisKind; choosing?: boolean };
}

/** Keeps a tab's place. A host that is a whole tab has one; a widget and a report have none. */
export interface Memory {
  restore(start: Start): Place;
  keep(place: Place, start: Start): void;
  /** Calls back when the user goes back or forward, so that the page restores its place. */
  watch(onTravel: () => void): void;
}

/** A goal from the command line opens with its form. */
export function openingPlace({ query }: Start): Place {
  return {
    query,
    display: { choosing: query.goal.where.length > 0 || query.goal.rule === "band" || query.goal.objective !== "f1" },
  };
}

function fieldsOf({ query, display }: Place): Record<string, string> {
  const { simulation, dataset, model, prevalence, volume } = query.source;
  const { heights, axis, choosing } = display;
  const fields = {
    ...simulation,
    dataset,
    model: model || null,
    prevalence,
    volume,
    part: query.part,
    heights,
    axis,
    form: choosing && 1,
  };
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [name, value || value === 0 ? `${value}` : ""]),
  );
}

/** In a lesson, only what differs from it is written, so the lesson as it opens is `lesson=name`. */
export function writePlace(place: Place, start: Start): URLSearchParams {
  const lesson = LESSONS.find(({ name }) => name === place.display.lesson);
  const base = lesson && placeOf(lesson, start.query);
  const given = base ? fieldsOf(base) : {};
  const changed = Object.entries(fieldsOf(place)).filter(([name, value]) => value && value !== given[name]);
  const fields = new URLSearchParams([...(lesson ? [["lesson", lesson.name]] : []), ...changed]);
  const { threshold, clear, search, goal } = place.query;
  if (
    !base ||
    search !== base.query.search ||
    (!search && (threshold !== base.query.threshold || clear !== base.query.clear))
  ) {
    fields.set("threshold", threshold);
    if (clear) fields.set("clear", clear);
    if (search) fields.set("search", "1");
  }
  if (JSON.stringify(goal) !== JSON.stringify((base ?? start).query.goal)) fields.set("goal", JSON.stringify(goal));
  return fields;
}

export function readPlace(fields: URLSearchParams, start: Start): Place {
  const lesson = LESSONS.find(({ name }) => name === fields.get("lesson"));
  if (fields.has("lesson") && !lesson) throw new Error(`There is no lesson “${fields.get("lesson")}”.`);
  const settings = Object.keys(start.simulation).filter((name) => fields.has(name));
  const isWhole = !lesson && (settings.length > 0 || fields.has("dataset") || fields.has("threshold"));
  const { query, display } = lesson ? placeOf(lesson, start.query) : openingPlace(start);
  const number = (name: string) => {
    const text = fields.get(name) ?? "0";
    if (!text.trim() || !Number.isFinite(Number(text)))
      throw new Error(`Its ${name} must be a number, but is “${text}”.`);
    return Number(text);
  };
  const dataset = fields.get("dataset") ?? (settings.length ? null : query.source.dataset);
  const changed = Object.fromEntries(settings.map((name) => [name, number(name)]));
  const condition = (name: "prevalence" | "volume") => fields.get(name) ?? (isWhole ? "" : query.source[name]);
  const isMoved = isWhole || fields.has("threshold");
  return {
    query: {
      ...query,
      source: {
        ...query.source,
        simulation: dataset ? null : { ...start.simulation, ...query.source.simulation, ...changed },
        dataset,
        model: number("model"),
        prevalence: condition("prevalence"),
        volume: condition("volume"),
      },
      goal: { ...query.goal, ...readGoal(fields.get("goal") ?? "{}") },
      part: fields.get("part"),
      clear: fields.get("clear") ?? (isMoved ? "" : query.clear),
      ...(isMoved && { threshold: fields.get("threshold") ?? "0.5", search: fields.has("search") }),
    },
    display: {
      lesson: display.lesson,
      heights: HEIGHTS.find((kind) => kind === fields.get("heights")) ?? display.heights,
      axis: AXES.find((kind) => kind === fields.get("axis")) ?? display.axis,
      choosing: fields.has("form") || (!isWhole && display.choosing),
    },
  };
}

function readGoal(text: string): object {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error("Its goal is damaged, or was cut short.");
  }
}

/** An address on this page with these fields. A server's token goes along. */
export function link(fields: URLSearchParams | Record<string, string>): string {
  const token = new URLSearchParams(location.search).get("token");
  return `?${new URLSearchParams([...(token ? [["token", token]] : []), ...new URLSearchParams(fields)])}`;
}

export function addressMemory(): Memory {
  let written: Place | undefined;
  let [pendingWrite, lastChange] = [0, -Infinity];
  // Opening or leaving a lesson or a file is a step in the history.
  const step = ({ query, display }: Place) => `${display.lesson} ${query.source.dataset}`;
  return {
    restore(start) {
      clearTimeout(pendingWrite);
      written = undefined;
      return readPlace(new URLSearchParams(location.search), start);
    },
    keep(place, start) {
      const isNewStep = step(place) !== step(written ?? place);
      const write = () => {
        const address = link(writePlace(place, start));
        if (address !== location.search) history[isNewStep ? "pushState" : "replaceState"](null, "", address);
        written = place;
      };
      // Changing the address is slow and browsers ration it, so a burst of changes writes only its last.
      clearTimeout(pendingWrite);
      if (isNewStep || performance.now() - lastChange > BURST_MS) write();
      else pendingWrite = window.setTimeout(write, BURST_MS);
      lastChange = performance.now();
    },
    watch: (onTravel) => addEventListener("popstate", onTravel),
  };
}

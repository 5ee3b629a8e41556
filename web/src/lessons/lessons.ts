/** A lesson is a query and a text that is true of it. Python reads `lessons.json` too. */
import type { Query } from "../protocol";
import type { Place } from "../state/address";
import settings from "./lessons.json";

export interface Lesson {
  name: string;
  title: string;
  /** Laid over the file's `base`, and that over the opening query. `source` and `goal` merge field by field. */
  query: Omit<Partial<Query>, "source" | "goal"> & { source: object; goal?: object };
  /** The dials that the text invites. It also stays true of any threshold and any seed. */
  controls: string[];
  /** The figures that the text is about. */
  watch: string[];
  text: string;
}

export const LESSONS: Lesson[] = settings.lessons as Lesson[];

export function placeOf(lesson: Lesson, opening: Query): Place {
  const lay = (under: Query, over: Lesson["query"]): Query => ({
    ...under,
    ...over,
    source: { ...under.source, ...over.source },
    goal: { ...under.goal, ...over.goal },
  });
  const display = { ...settings.display, lesson: lesson.name } as Place["display"];
  return { query: lay(lay(opening, settings.base as Lesson["query"]), lesson.query), display };
}

function settingsOf({ source: { simulation, ...source }, goal: { costs, ...goal } }: Query): Record<string, unknown> {
  const { fn: miss, ...prices } = costs;
  return { ...simulation, ...source, ...goal, ...(goal.objective === "cost" && { miss, ...prices }) };
}

/** The lesson of this name, if its text is true of `query`. */
export function lessonFor(name: string | undefined, query: Query, opening: Query): Lesson | undefined {
  const lesson = LESSONS.find((lesson) => lesson.name === name);
  if (!lesson) return undefined;
  const found = settingsOf(query);
  const fits = ([setting, value]: [string, unknown]) =>
    ["seed", ...lesson.controls].includes(setting) || JSON.stringify(found[setting]) === JSON.stringify(value);
  return Object.entries(settingsOf(placeOf(lesson, opening).query)).every(fits) ? lesson : undefined;
}

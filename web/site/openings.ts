/** The questions that the page asks as it opens, or opens a lesson. The build answers them in advance. */
import { questionKey } from "../src/hosts/site/manifest";
import { LESSONS, placeOf } from "../src/lessons/lessons";
import type { Start } from "../src/protocol";

export { connect } from "../src/hosts/site/python";

export function openings(start: Start) {
  const queries = [start.query, ...LESSONS.map((lesson) => placeOf(lesson, start.query).query)];
  const questions = [
    ...queries.map((query) => ({ view: "view", parameters: { ...query, scene: true } })),
    ...queries
      .filter(({ search }) => search)
      .map((query) => ({ view: "validation", parameters: { ...query, insist: false } })),
  ];
  return questions.map((question) => ({ ...question, key: questionKey(question.view, question.parameters) }));
}

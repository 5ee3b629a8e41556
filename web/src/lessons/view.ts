import { html } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { ref } from "lit-html/directives/ref.js";
import { count, decimal, isDefined, percent, span, writer } from "../format";
import { expectedOf } from "../parts/metrics";
import { between } from "../rules/band";
import { link } from "../state/address";
import type { Page } from "../state/page";
import { LESSONS, type Lesson, placeOf } from "./lessons";

const AREAS = { auc: "AUC", average_precision: "AP" };
const MISTAKES = { fn: "Missed", fp: "False alarms" };

export function lessonLinks(page: Page) {
  const item = (lesson: Lesson) => {
    const begin = (event: MouseEvent) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return; // these open another tab or window
      event.preventDefault();
      page.go(placeOf(lesson, page.start.query));
    };
    return html`<a href=${link({ lesson: lesson.name })} aria-current=${page.lesson === lesson} @click=${begin}>${lesson.title}</a>`;
  };
  return html`<nav class="lessons" aria-label="Lessons"><span>Lessons</span>${LESSONS.map(item)}</nav>`;
}

/** The element has its place only when this paint is over. */
const reveal = (element?: Element) => requestAnimationFrame(() => element?.scrollIntoView());

export function lessonText(page: Page) {
  const { lesson } = page;
  if (!lesson) return null;
  return keyed(
    lesson,
    html`<div class="notice lesson" ${ref(reveal)}>
      <p role="status"><b>${lesson.title}.</b> ${lesson.text}</p>
      <button class="quiet" aria-label="Leave the lesson" @click=${() => page.leaveLesson()}>✕</button>
    </div>`,
  );
}

/** Whether the lesson is about the curves more than the histogram. */
export const isAboutCurves = ({ lesson }: Page) => Boolean(lesson?.watch.some((name) => name in AREAS));

/** The figures that a lesson is about, for a screen too small to show them beside its control. */
export function readings(page: Page, { watch }: Lesson) {
  const reading = (name: string, title: string, value: string, notes: unknown[] = []) =>
    html`<div><dt>${title}</dt><dd><strong data-watched=${name}>${value}</strong>${notes.map((note) => note && html`<small>${note}</small>`)}</dd></div>`;
  const item = (name: string) => {
    if (name === "threshold") return reading(name, "Threshold", page.stop.text);
    if (name === "review_rate")
      return reading(name, "Reviewed", percent(between(page.stop, page.clearStop ?? page.stop, "flag_rate")));
    if (name in MISTAKES) return reading(name, MISTAKES[name as "fn"], count(page.stop.get(name)));
    const isArea = name in AREAS;
    const write = isArea ? decimal : writer(page.metric(name));
    const estimate = isArea ? page.scene[name as "auc"] : page.stop.estimate(name);
    const expected = watch.length === 1 ? expectedOf(page)[name] : null;
    return reading(name, isArea ? AREAS[name as "auc"] : page.metric(name).title, write(estimate.value), [
      watch.length < 3 && isDefined(estimate.truth) ? `true ${write(estimate.truth)}` : null,
      isDefined(expected) ? `expected on new data ${write(expected)}` : span(estimate, write),
    ]);
  };
  return html`<dl class="readings">${watch.map(item)}</dl>`;
}

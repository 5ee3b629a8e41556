import { html } from "lit-html";
import type { Simulation } from "../protocol";
import type { Page } from "../state/page";

interface Lesson {
  title: string;
  simulation: Simulation;
  /** A threshold, or the metric whose best threshold to follow. */
  at: { threshold: string } | { best: string };
  text: string;
}

const LESSONS: Lesson[] = [
  {
    title: "Precision or recall",
    simulation: { quality: 0.5, balance: 0.5, samples: 500, seed: 0 },
    at: { threshold: "0.62" },
    text: `With the line this high, a flag is nearly always right, but over half of the positives slip past. Drag it
      left: recall climbs, while precision mostly falls, with small rises on the way. No threshold makes both perfect.`,
  },
  {
    title: "Accuracy lies",
    simulation: { quality: 0.3, balance: 0.05, samples: 2000, seed: 0 },
    at: { best: "accuracy" },
    text: `The line starts at the most accurate threshold: about 95% right. Now read the recall. It catches almost no
      positives, and flagging nothing scores about the same, because 95% of cases are negative.`,
  },
  {
    title: "ROC hides rarity",
    simulation: { quality: 0.6, balance: 0.01, samples: 20000, seed: 0 },
    at: { threshold: "0.5" },
    text: `The ROC curve looks excellent, yet most flags are false: a small share of very many negatives outnumbers
      the positives. Raise Balance. ROC hardly moves, while the precision–recall curve is transformed.`,
  },
  {
    title: "Pure chance",
    simulation: { quality: 0, balance: 0.5, samples: 2000, seed: 0 },
    at: { threshold: "0.5" },
    text: `Both classes score alike, so any threshold flags about the same share of each. ROC hugs the diagonal,
      AUC is near 0.5, and precision stays near the base rate.`,
  },
  {
    title: "Small samples wobble",
    simulation: { quality: 0.4, balance: 0.3, samples: 100, seed: 0 },
    at: { threshold: "0.5" },
    text: `Press Regenerate a few times. The model and its true values never change, but every estimate jumps about.
      The 95% intervals say how far. Raise Samples and watch them close in.`,
  },
  {
    title: "Tuning flatters",
    simulation: { quality: 0.3, balance: 0.2, samples: 100, seed: 0 },
    at: { best: "f1" },
    text: `The line starts at the best F1 on 100 cases, so it has also picked up their luck. Press Regenerate:
      the measured F1 beats the true one more often than not. “Expected on new data” corrects for that.`,
  },
];

function begin(page: Page, { title, simulation, at }: Lesson): void {
  const { source, goal } = page.start.query;
  page.change({
    source: { ...source, simulation, dataset: null, model: 0, prevalence: "", volume: "" },
    goal: { ...goal, objective: "best" in at ? at.best : "f1", where: [], guarantee: null, every_group: false },
    ...("best" in at ? { search: true } : { search: false, ...at }),
  });
  page.show({ lesson: title, choosing: false, heights: "counts", axis: "linear" });
}

export function lessonButtons(page: Page) {
  const button = (lesson: Lesson) => {
    const active = page.display.lesson === lesson.title;
    const toggle = () => (active ? page.show({ lesson: undefined }) : begin(page, lesson));
    return html`<button aria-pressed=${active} @click=${toggle}>${lesson.title}</button>`;
  };
  return html`<nav class="lessons" aria-label="Lessons"><span>Lessons</span>${LESSONS.map(button)}</nav>`;
}

export function lessonText(page: Page) {
  const lesson = LESSONS.find(({ title }) => title === page.display.lesson);
  return lesson && html`<p class="notice lesson" role="status"><b>${lesson.title}.</b> ${lesson.text}</p>`;
}

/** The first screen: the histogram and its threshold, the matrix, the metrics and the curves. */
import { html } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { chart, figure } from "../charts/chart";
import { precisionRecall, roc } from "../charts/curves";
import { heightsOf, histogram } from "../charts/histogram";
import { tradeOff } from "../charts/sweeps";
import { count } from "../format";
import type { Page } from "../state/page";
import { inputOf, type Options, segments } from "./controls";
import { matrix } from "./matrix";
import { area, headlineMetrics } from "./metrics";

const HEIGHTS: Options = [
  ["counts", "Counts"],
  ["shares", "Per class"],
  ["log", "Log counts"],
];
const AXES = { linear: "Linear", log: "Log", logit: "Logit" };

function slider(page: Page) {
  const { stop, stops } = page;
  const { min, max, step } = page.scene.slider;
  const position = Math.min(Math.max(stop.get("threshold"), min), max);
  const leap = (event: KeyboardEvent) => {
    const direction = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    if (!direction || !event.shiftKey) return;
    event.preventDefault();
    page.drag(stops.nearestRound(position + 10 * step * direction));
  };
  return html`<label class="slider threshold"><span>Threshold</span>
    <input type="range" aria-label="Threshold" min=${min} max=${max} step=${step} .value=${live(String(position))}
      aria-valuetext=${stop.text} @keydown=${leap}
      @input=${(event: Event) => page.drag(stops.nearestRound(inputOf(event).valueAsNumber))}>
  </label>`;
}

function actions(page: Page) {
  const { query, display } = page;
  if (page.offline) {
    return html`<button class="primary" ?disabled=${page.settled} @click=${() => page.drag(page.pointStop)}>
      Back to the decision (${page.pointStop.text})</button>`;
  }
  const bestF1 = { ...query.goal, objective: "f1", where: [], guarantee: null, every_group: false };
  const exact = query.search ? page.stop.text : query.threshold;
  return html`
    <input class="exact" type="text" aria-label="Type an exact value" spellcheck="false"
      style="--characters: ${Math.max(exact.length, 6)}" .value=${exact}
      @change=${(event: Event) => page.type(inputOf(event).value)}>
    <button class="primary" @click=${() => page.change({ goal: bestF1, search: true })}>Jump to best F1</button>
    <button aria-expanded=${Boolean(display.choosing)} @click=${() => page.show({ choosing: !display.choosing })}>
      Choose by goal</button>`;
}

function scores(page: Page) {
  const { data, histograms } = page.scene;
  const axes = Object.entries(AXES).filter(([kind]) => kind in histograms);
  const alerts = page.stop.get("alerts_per_day");
  return html`<section class="card scores">
    <div class="scores-top">
      <h2>Flag when <span class="column" title=${data.score}>${data.score}</span> ${data.lower_is_positive ? "≤" : "≥"}
        <strong data-value="threshold">${page.stop.text}</strong>
        ${Number.isNaN(alerts) ? null : html`<small><b data-alerts>${count(alerts)}</b> alerts a day</small>`}
      </h2>
      <div class="moves">${actions(page)}</div>
    </div>
    ${chart(histogram(page))} ${slider(page)}
    <div class="scales">
      ${segments("Bar heights", heightsOf(page), HEIGHTS, (heights) => page.show({ heights }))}
      ${axes.length > 1 ? segments("Score axis", page.axis, axes, (axis) => page.show({ axis })) : null}
    </div>
  </section>`;
}

/** `between` goes under the histogram, where its effect on the threshold can be watched. */
export function stage(page: Page, between?: unknown) {
  const { scene } = page;
  return html`<div class="stage">
    <div class="pictures">
      ${scores(page)} ${between}
      <div class="curves">
        ${figure(roc(page), area("auc", "AUC", scene.auc))}
        ${figure(precisionRecall(page), area("average_precision", "AP", scene.average_precision))}
        ${figure(tradeOff(page), html`<p class="area-range screen-only">Click a curve to move the threshold</p>`)}
      </div>
    </div>
    <section class="card numbers">
      <h2 class="unseen">Confusion matrix and metrics</h2>
      ${matrix(page, page.stop, true)} ${headlineMetrics(page)}
      <p class="note">Ranges are 95% intervals.${page.answered.source.simulation ? " “True” is the value on endless data." : ""}</p>
    </section>
  </div>`;
}

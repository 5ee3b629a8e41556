/** The first screen: the histogram and its threshold, the matrix, the metrics and the curves. */
import { html } from "lit-html";
import { ScoreAxis } from "../charts/axis";
import { chart, downloads, figure } from "../charts/chart";
import { precisionRecall, roc } from "../charts/curves";
import { heightsOf, histogram } from "../charts/histogram";
import { costCurve, tradeOff } from "../charts/sweeps";
import { count, money } from "../format";
import { isAboutCurves } from "../lessons/view";
import { bandMatrix, bandMetrics } from "../rules/band";
import type { Line, Page } from "../state/page";
import type { Stop } from "../state/stops";
import { inputOf, type Options, segments } from "./controls";
import { matrix } from "./matrix";
import { area, headlineMetrics } from "./metrics";
import { rangeInput } from "./range";

const HEIGHTS: Options = [
  ["counts", "Counts"],
  ["shares", "Per class"],
  ["log", "Log counts"],
];
const AXES = { linear: "Linear", log: "Log", logit: "Logit" };

const STRETCHED_STEPS = 300;

/** The slider runs along the histogram's axis, so its thumb stays under the line. */
function slider(page: Page, stop: Stop, line: Line) {
  const axis = new ScoreAxis(page);
  const isLinear = page.axis === "linear";
  const [low, high] = axis.domain;
  const { min, max, step } = isLinear
    ? page.scene.slider
    : { min: low, max: high, step: (high - low) / STRETCHED_STEPS };
  const position = Math.min(Math.max(axis.place(stop.get("threshold")), min), max);
  const press = (event: KeyboardEvent) => {
    const direction = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    if (!direction || (isLinear && !event.shiftKey)) return;
    event.preventDefault();
    page.drag(axis.stopAt(position + (event.shiftKey ? 10 : 1) * step * direction, direction, stop), line);
  };
  const set = (place: number) => page.drag(axis.stopAt(place), line);
  const label = line === "flag" ? "Threshold" : "Clear";
  return html`<label class="slider threshold ${line === "clear" ? "clearing" : ""}"><span>${label}</span>
    ${rangeInput({ label, range: [min, max, isLinear ? step : "any"], position, reading: stop.label, set, press })}
  </label>`;
}

function jump(page: Page): void {
  const rule = page.query.goal.rule === "each" ? ("each" as const) : ("cut" as const);
  const goal = { ...page.query.goal, rule, clear: [], objective: "f1", where: [], guarantee: null, every_group: false };
  const { blind } = page.scene.data;
  if (blind) page.complain(`F1 is undefined, as ${blind.reason}. The line stays where it was.`);
  else if (page.stop.get("tp") + page.stop.get("fn") > 0) page.change({ goal, search: true });
  else page.complain("There are no positives to catch, so no threshold has the best F1. The line stays where it was.");
}

function actions(page: Page) {
  const { query, display, clearStop } = page;
  if (page.offline) {
    return html`<button class="primary" ?disabled=${page.settled} @click=${() => page.undrag()}>
      Back to the decision${page.clearStop ? "" : ` (${page.pointStop.label})`}</button>`;
  }
  const exact = (label: string, line: Line, text: string) =>
    html`<input class="exact" type="text" aria-label=${label} spellcheck="false"
      style="--characters: ${Math.max(text.length, 6)}" .value=${text}
      @change=${(event: Event) => page.type(inputOf(event).value, line)}>`;
  return html`
    ${clearStop && exact("Type where to clear", "clear", (!query.search && query.clear) || clearStop.text)}
    ${exact("Type an exact value", "flag", query.search ? page.stop.text : query.threshold)}
    <button class="primary" @click=${() => jump(page)}>Jump to best F1</button>
    <button aria-expanded=${Boolean(display.choosing)} @click=${() => page.show({ choosing: !display.choosing })}>
      Choose by goal</button>`;
}

function scores(page: Page) {
  const { data, histograms } = page.scene;
  const axes = Object.entries(AXES).filter(([kind]) => kind in histograms);
  const heights = HEIGHTS.filter(([kind]) => kind !== "shares" || !data.blind);
  const alerts = page.stop.get("alerts_per_day");
  const test = html`when <span class="column" title=${data.score}>${data.score}</span> ${data.lower_is_positive ? "≤" : "≥"}`;
  const { clearStop } = page;
  const picture = histogram(page);
  return html`<section class="card scores">
    <div class="scores-top">
      <h2>Flag ${page.stop.extreme ? null : test} <strong data-value="threshold">${page.stop.extreme ?? page.stop.text}</strong>
        ${clearStop && html`<span class="clearing">and clear ${data.lower_is_positive ? ">" : "<"} <strong data-value="clear">${clearStop.text}</strong></span>`}
        ${Number.isNaN(alerts) ? null : html`<small><b data-alerts>${count(alerts)}</b> alerts a day</small>`}
      </h2>
      ${downloads(picture)}
      <div class="moves">${actions(page)}</div>
    </div>
    ${chart(picture)} ${slider(page, page.stop, "flag")} ${clearStop && slider(page, clearStop, "clear")}
    <div class="scales">
      ${segments("Bar heights", heightsOf(page), heights, (heights) => page.show({ heights }))}
      ${axes.length > 1 ? segments("Score axis", page.axis, axes, (axis) => page.show({ axis })) : null}
    </div>
  </section>`;
}

export const costFigure = (page: Page) =>
  figure(costCurve(page), html`<p class="area"><strong data-value="cost">${money(page.stop.get("cost"))}</strong></p>`);

/** `between` goes under the histogram, where its effect on the threshold can be watched. */
export function stage(page: Page, between?: unknown) {
  const { scene, stop, clearStop } = page;
  const hint = html`<p class="area-range screen-only">Click a curve to move the threshold</p>`;
  const { blind } = scene.data;
  const curves = () => [
    figure(roc(page), area("auc", "AUC", scene.auc)),
    figure(precisionRecall(page), area("average_precision", "AP", scene.average_precision)),
  ];
  // The goal's form and the report draw the cost themselves.
  const isPriced = page.stops.has("cost") && !page.display.choosing && !page.offline;
  return html`<div class="stage ${isAboutCurves(page) ? "curves-first" : ""}">
    <div class="pictures">
      ${scores(page)} ${between}
      <div class="curves">
        ${blind ? html`<p class="card note">ROC, precision–recall and their areas are undefined, as ${blind.reason}.</p>` : curves()}
        ${isPriced ? costFigure(page) : figure(tradeOff(page), hint)}
      </div>
    </div>
    <section class="card numbers">
      <h2 class="unseen">Confusion matrix and metrics</h2>
      ${clearStop ? [bandMatrix(page, stop, clearStop, true), bandMetrics(page, stop, clearStop)] : [matrix(page, stop, true), headlineMetrics(page)]}
      <p class="note"><span data-scale>${scene.data.scale}</span> Ranges are 95% intervals.${page.answered.source.simulation ? " “True” is on endless data." : ""}</p>
    </section>
  </div>`;
}

import { groups } from "d3";
import { html } from "lit-html";
import { count, decimal, isDefined, percent, span, writer } from "../format";
import type { Estimate, MetricInfo, Outlook } from "../protocol";
import type { Page } from "../state/page";
import type { Stop } from "../state/stops";
import { table } from "./controls";

export const HEADLINE = ["accuracy", "precision", "recall", "specificity", "f1"];
const CELL_NAMES = /(TP|FP|FN|TN)/;
const TERM = String.raw`(?:\(([^()/]+)\)|([^()/+−-]+))`;
const FRACTION = new RegExp(`^${TERM} / ${TERM}$`);

/** A formula with each of TP, FP, FN and TN written by `write`; a plain ratio is stacked. */
function formula(text: string, write: (cell: string) => string) {
  const terms = (part: string) =>
    part.split(CELL_NAMES).map((piece, index) => {
      if (index % 2 === 0) return piece;
      return html`<span class=${piece[0] === "T" ? "hit" : "error"}>${write(piece)}</span>`;
    });
  const ratio = FRACTION.exec(text)?.slice(1).filter(Boolean);
  if (!ratio) return html`<span>${terms(text)}</span>`;
  return html`<span class="fraction"><span>${terms(ratio[0])}</span><span>${terms(ratio[1])}</span></span>`;
}

function worked(metric: MetricInfo, stop: Stop) {
  const filled = formula(metric.formula, (cell) => count(stop.get(cell.toLowerCase())));
  // Judged by the class sizes, not by the cells, so that the layout holds still during a drag.
  const digits = count(Math.max(stop.get("tp") + stop.get("fn"), stop.get("fp") + stop.get("tn"))).length;
  const terms = metric.formula.split("/").pop()?.split("+").length ?? 1;
  const symbols = terms * (digits + 8) <= 52 ? html`${formula(metric.formula, String)}<span>=</span>` : null;
  return html`<p class="formula" title=${metric.formula}>${symbols}${filled}</p>`;
}

/** Validation describes a search, so it is shown only while the threshold is still the one that was found. */
export function validationOf(page: Page) {
  if (!page.point.searched || !page.settled) return undefined;
  return page.remote("validation", { ...page.answered, insist: page.display.insisted === page.answered });
}

export function expectedOf(page: Page): Outlook["expected"] {
  const validation = validationOf(page);
  return (!validation?.stale && validation?.value?.expected) || {};
}

const reasonOf = ({ scene, stop }: Page, metric: MetricInfo) =>
  scene.data.blind && (metric.name !== "precision" || stop.get("flag_rate") > 0)
    ? "some scores have no labels"
    : metric.undefined;

const meaningOf = (page: Page, metric: MetricInfo, { value }: Estimate) =>
  isDefined(value) ? metric.meaning : `Undefined, because ${reasonOf(page, metric)}.`;

function row(page: Page, metric: MetricInfo, expected: number | null | undefined) {
  const write = writer(metric);
  const estimate = page.stop.estimate(metric.name);
  const method = page.point.methods[metric.name];
  const baseline = html`<span>flag nothing <b>${percent(page.scene.flag_nothing_accuracy)}</b></span>`;
  const onNewData = html`<span class="expected">expected on new data <b data-expected=${metric.name}>${write(expected)}</b></span>`;
  return html`<li>
    <div class="metric-top"><h3>${metric.title}</h3>${isDefined(expected) ? onNewData : null}</div>
    <p class="meaning">${meaningOf(page, metric, estimate)}</p>
    ${worked(metric, page.stop)}
    <div class="reading">
      <strong data-value=${metric.name}>${write(estimate.value)}</strong>
      <span title="95% interval (${method})" data-interval=${metric.name}>${span(estimate, write)}</span>
      ${isDefined(estimate.truth) ? html`<span>true <b data-truth=${metric.name}>${write(estimate.truth)}</b></span>` : null}
      ${metric.name === "accuracy" ? baseline : null}
    </div>
  </li>`;
}

export function headlineMetrics(page: Page) {
  const expected = expectedOf(page);
  return html`<ul class="metrics">${HEADLINE.map((name) => row(page, page.metric(name), expected[name]))}</ul>`;
}

export function otherMetrics(page: Page) {
  const { stop } = page;
  const others = page.start.metrics.filter(({ name }) => !HEADLINE.includes(name) && page.stops.has(name));
  const rows = others.map((metric) => {
    const estimate = stop.estimate(metric.name);
    const interval = span(estimate, writer(metric));
    return [
      html`<b>${metric.title}</b>`,
      html`<strong data-value=${metric.name}>${writer(metric)(estimate.value)}</strong>`,
      interval && html`${interval} <small>${page.point.methods[metric.name]}</small>`,
      html`<span class="prose">${meaningOf(page, metric, estimate)}</span>`,
      html`<span class="prose">${formula(metric.formula, String)}</span>`,
    ];
  });
  const methods = groups(HEADLINE, (name) => page.point.methods[name])
    .map(([method, names]) => `${names.map((name) => page.metric(name).title).join(", ")}: ${method}`)
    .join(" · ");
  return html`${table("Other metrics", ["Metric", "Value", "95% interval", "Meaning", "Formula"], rows)}
    <p class="note">Interval methods above: ${methods} · AUC: ${page.scene.auc.method} · AP: ${page.scene.average_precision.method}.
      The guide explains them.</p>`;
}

export function area(name: string, title: string, estimate: Estimate) {
  const truth = isDefined(estimate.truth) ? ` · true ${decimal(estimate.truth)}` : "";
  return html`<p class="area">${title} <strong data-value=${name}>${decimal(estimate.value)}</strong></p>
    <p class="area-range" title="95% interval (${estimate.method})">
      ${isDefined(estimate.value) ? span(estimate, decimal) + truth : "Undefined: it takes both classes"}
    </p>`;
}

/** The report: the recorded decision first, then the same stage to try other thresholds, then the record. */
import { html } from "lit-html";
import { count, decimal, isDefined, span, writer } from "../format";
import { diagnosticsPanel } from "../panels/diagnostics";
import { groupsPanel } from "../panels/groups";
import { modelsPanel } from "../panels/models";
import { recipes } from "../panels/recipes";
import type { Cell, SignOff } from "../protocol";
import type { Page } from "../state/page";
import { Stops } from "../state/stops";
import { facts, rowsTable, table } from "./controls";
import { logo, warnings } from "./explorer";
import { constraintStatuses, money } from "./goal";
import { CELLS, matrix } from "./matrix";
import { expectedOf, HEADLINE, validationOf } from "./metrics";
import { stage } from "./stage";

const section = (title: string, content: unknown, kind = "") =>
  html`<section class="chapter stack ${kind}"><h2>${title}</h2>${content}</section>`;

function recordedMetrics(page: Page, signOff: SignOff) {
  const expected = expectedOf(page);
  const held = signOff.test && new Stops(signOff.test.stop).at(0);
  const validated = Object.keys(expected).length > 0;
  const { goal } = page.answered;
  const wanted = [
    ...HEADLINE,
    "flag_rate",
    "alerts_per_day",
    goal.objective,
    ...goal.where.map(({ metric }) => metric),
  ];
  const metrics = [...new Set(wanted)].filter((name) => page.metric(name) && page.stops.has(name));
  const rows = metrics.map((name) => {
    const metric = page.metric(name);
    const [write, estimate] = [writer(metric), page.pointStop.estimate(name)];
    return [
      html`<b>${metric.title}</b><small class="prose">${isDefined(estimate.value) ? metric.meaning : `Undefined: ${metric.undefined}`}</small>`,
      html`<strong data-recorded=${name}>${write(estimate.value)}</strong>`,
      span(estimate, write),
      ...(validated ? [write(expected[name])] : []),
      ...(held ? [html`${write(held.get(name))}<small>${span(held.estimate(name), write)}</small>`] : []),
    ];
  });
  const extra = [...(validated ? ["Expected on new data"] : []), ...(held ? ["Held-out rows"] : [])];
  return table("Metrics at the decision", ["Metric", "Measured", "95% interval", ...extra], rows);
}

function decision(page: Page, signOff: SignOff) {
  const { point, scene } = page;
  const holds = [validationOf(page)?.value?.text, signOff.test?.text, signOff.worst_group].filter(Boolean);
  return html`
    <div class="lead stack">
      <h1>${point.rule}</h1>
      <p>${point.why} ${point.equivalent}</p>
      ${signOff.summary.map((sentence) => html`<p>${sentence}</p>`)}
    </div>
    <div class="recorded">${matrix(page, page.pointStop, false)}${recordedMetrics(page, signOff)}</div>
    ${point.money.length ? facts(point.money) : null}
    ${section(
      "Will it hold?",
      html`${constraintStatuses(page)} ${holds.map((sentence) => html`<p>${sentence}</p>`)}
        <p>Each figure was measured on ${count(scene.data.rows)} rows, so it is an estimate. Its 95% interval is the range in
          which the true value plausibly lies, for as long as new cases resemble these.
          ${isDefined(scene.auc.value) ? `Whatever the threshold, the score ranks a positive ahead of a negative with probability ${decimal(scene.auc.value)} (AUC).` : ""}</p>
        ${warnings(page)}`,
      "together",
    )}`;
}

function exploration(page: Page) {
  const status = page.settled
    ? "Drag the red line to see what another threshold would do. The recorded decision does not change."
    : `You are trying ${page.stop.text}. The recorded decision is ${page.pointStop.text}, marked by the dashed line.`;
  return html`<p class="notice screen-only ${page.settled ? "" : "warning"}">${status}</p>${stage(page)}${money(page)}`;
}

function includedRows({ cases }: SignOff) {
  const tables = Object.entries(cases ?? {}).map(([cell, rows]) => {
    const { title } = CELLS[cell as Cell];
    return html`<h3>${title}: ${count(rows.rows.length)} of ${count(rows.total)}</h3>${rowsTable(title, rows)}`;
  });
  return cases && section("Rows nearest the threshold", tables);
}

const signatures = html`<div class="signatures">
  ${["Prepared by", "Approved by"].map((role) => html`<p>${role}</p><p>Signature</p><p>Date</p>`)}
</div>`;

let printing: Page | undefined;
addEventListener("beforeprint", () => printing?.drag(printing.pointStop));

export function report(page: Page) {
  printing = page;
  const signOff = page.remote("sign_off").value;
  if (!signOff) return null;
  const { data } = page.scene;
  return html`<div class="sheet report">
    <header><p class="brand">${logo}cutline</p><p>Threshold decision · ${data.name}</p></header>
    <main class="stack">
      ${decision(page, signOff)}
      ${section("Every threshold", exploration(page), "together")}
      ${data.by ? section(`Groups by ${data.by}`, groupsPanel(page)) : null}
      ${data.models.length > 1 ? section("Other models", modelsPanel(page), "together") : null}
      ${section("The score itself", diagnosticsPanel(page), "together")} ${includedRows(signOff)}
      ${section("Data", facts(signOff.provenance), "together provenance")}
      ${section("Methods", html`<p>${signOff.methods}</p>`, "together")}
      ${section("Reproduce and deploy", recipes(page), "together")}
      ${section("Sign-off", html`<p>The decision signed here is: <b>${page.point.rule}</b></p>${signatures}`, "together")}
    </main>
  </div>`;
}

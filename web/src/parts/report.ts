/** The report: the recorded decision first, then the same stage to try other thresholds, then the record. */
import { html } from "lit-html";
import { count } from "../format";
import { diagnosticsPanel } from "../panels/diagnostics";
import { groupsPanel } from "../panels/groups";
import { modelsPanel } from "../panels/models";
import { recipes } from "../panels/recipes";
import type { Cell, SignOff } from "../protocol";
import type { Page } from "../state/page";
import { facts, rowsTable, table } from "./controls";
import { logo, warnings } from "./explorer";
import { money, shadeKey, statuses } from "./goal";
import { CELLS, matrix } from "./matrix";
import { stage } from "./stage";

const section = (title: string, content: unknown, kind = "") =>
  html`<section class="chapter stack ${kind}"><h2>${title}</h2>${content}</section>`;

const rule = (page: Page) => page.point.rule.replace(/>=(?= \S+$)/, "≥").replace(/<=(?= \S+$)/, "≤");
const paragraphs = (sentences: string[]) => sentences.map((sentence) => html`<p>${sentence}</p>`);

function recordedMetrics(page: Page, { head, rows }: SignOff["metrics"]) {
  const row = ([title, value, ...rest]: string[]) => [
    html`<b>${title}</b><small class="prose">${page.start.metrics.find((metric) => metric.title === title)?.meaning}</small>`,
    html`<strong data-recorded=${title}>${value}</strong>`,
    ...rest,
  ];
  return table("Metrics at the decision", ["Metric", ...head.slice(1)], rows.map(row));
}

function decision(page: Page, signOff: SignOff) {
  const estimates = `Each figure was measured on a sample, so it is an estimate. Its 95% interval is the range in which
    the true value plausibly lies, for as long as new cases resemble these.`;
  const outlook = [
    statuses(signOff.constraints),
    warnings(signOff.warnings),
    paragraphs([...signOff.outlook, estimates]),
  ];
  return html`
    <div class="lead stack"><h1>${rule(page)}</h1>${paragraphs(signOff.summary)}</div>
    <div class="recorded">
      <div class="stack">
        ${matrix(page, page.pointStop, false)}
        <p class="note">${signOff.matrix_note} ${page.point.equivalent} ${signOff.metrics.note}</p>
      </div>
      ${recordedMetrics(page, signOff.metrics)}
    </div>
    ${section("Will it hold?", outlook)}`;
}

function exploration(page: Page) {
  const status = page.settled
    ? "Drag the red line to see what another threshold would do. The recorded decision does not change."
    : `You are trying ${page.stop.text}. The recorded decision is ${page.pointStop.text}, marked by the dashed line.`;
  return html`<p class="introduction">The bars show how many cases got each score: positives above the axis, negatives below. Cases to the
      ${page.scene.data.lower_is_positive ? "left" : "right"} of the red line are flagged, and hatched bars are mistakes.</p>
    <p class="notice screen-only ${page.settled ? "" : "warning"}">${status}</p>
    ${stage(page, shadeKey(page))} ${money(page)}`;
}

function includedRows({ cases }: SignOff) {
  const tables = Object.entries(cases ?? {}).map(([cell, rows]) => {
    const { title } = CELLS[cell as Cell];
    return html`<h3>${title}: ${count(rows.rows.length)} of ${count(rows.total)}</h3>${rowsTable(title, rows)}`;
  });
  return cases && section("Rows nearest the threshold", tables, "included");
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
      ${section("Every threshold", exploration(page))}
      ${data.by ? section(`Groups by ${data.by}`, groupsPanel(page), "together") : null}
      ${data.models.length > 1 ? section("Other models", modelsPanel(page), "together") : null}
      ${section("The score itself", diagnosticsPanel(page))} ${includedRows(signOff)}
      ${section("Data", facts(signOff.provenance), "together provenance")}
      ${section("Methods", html`<p>${signOff.methods}</p>`, "together")}
      ${section("Reproduce and deploy", recipes(page))}
      ${section("Sign-off", html`<p>The decision signed here is: <b>${rule(page)}</b></p>${signatures}`, "together")}
    </main>
  </div>`;
}

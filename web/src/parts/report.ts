/** The report: the recorded decision first, then the same stage to try other thresholds, then the record. */
import { html } from "lit-html";
import { HEIGHTS_MEAN, heightsOf } from "../charts/histogram";
import { casesNote } from "../panels/cases";
import { diagnosticsPanel } from "../panels/diagnostics";
import { groupsPanel } from "../panels/groups";
import { modelsPanel } from "../panels/models";
import { recipes } from "../panels/recipes";
import type { Cell, Grid, Section, SignOff } from "../protocol";
import type { Page } from "../state/page";
import { facts, rowsTable, table } from "./controls";
import { logo, warnings } from "./explorer";
import { money, shadeKey, statuses } from "./goal";
import { CELLS, matrix } from "./matrix";
import { stage } from "./stage";

const section = (title: string, content: unknown, kind = "") =>
  html`<section class="chapter stack ${kind}"><h2>${title}</h2>${content}</section>`;

function grid({ head, rows, meanings }: Grid) {
  const row = ([title, value, ...rest]: string[], index: number) => [
    html`<b>${title}</b><small class="prose">${meanings[index]}</small>`,
    html`<strong data-recorded=${title}>${value}</strong>`,
    ...rest,
  ];
  return table(head[0] || "Metrics at the decision", [head[0] || "Metric", ...head.slice(1)], rows.map(row));
}

function block(part: Section["blocks"][number]) {
  if (part.kind === "statuses") return statuses(part.items);
  if (part.kind === "facts") return facts(part.items);
  if (part.kind === "grid") return [grid(part), part.note ? html`<p class="note">${part.note}</p>` : null];
  if (part.kind === "code") return html`<pre>${part.text}</pre>`;
  return part.tone === "warning" ? warnings([part.text]) : html`<p>${part.text}</p>`;
}

const blocksOf = ({ sections }: SignOff, ...names: string[]) =>
  names.flatMap((name) => sections.filter((each) => each.name === name).flatMap((each) => each.blocks));
const told = (signOff: SignOff, ...names: string[]) => blocksOf(signOff, ...names).map(block);

function decision(page: Page, signOff: SignOff) {
  const estimates = `Each figure was measured on a sample, so it is an estimate. Its 95% interval is the range in which
    the true value plausibly lies, for as long as new cases resemble these.`;
  const lead = blocksOf(signOff, "classes", "decision").map((part) => part.kind === "text" && part.text);
  const notes = blocksOf(signOff, "matrix").map((part) => ("note" in part ? part.note : "text" in part && part.text));
  const outlook = [told(signOff, "constraints", "warnings", "outlook", "assumptions"), html`<p>${estimates}</p>`];
  return html`
    <div class="lead stack"><h1>${page.point.rule}</h1><p>${lead.slice(0, 2).join(" ")}</p><p>${lead.slice(2).join(" ")}</p>
      ${warnings(blocksOf(signOff, "rival").flatMap((part) => (part.kind === "text" ? part.text : [])))}</div>
    <div class="recorded">
      <div class="stack">${matrix(page, page.pointStop, false)}<p class="note">${notes.join(" ")}</p></div>
      <div class="stack">${told(signOff, "metrics")}</div>
    </div>
    ${section("Will it hold?", outlook)}`;
}

function exploration(page: Page) {
  const status = page.settled
    ? "Drag the red line to see what another threshold would do. The recorded decision does not change."
    : `You are trying ${page.stop.label}. The recorded decision is ${page.pointStop.label}, marked by the dashed line.`;
  return html`<p class="introduction">The bars show ${HEIGHTS_MEAN[heightsOf(page)]}. Positives are above the axis and negatives below. Cases to the
      ${page.scene.data.lower_is_positive ? "left" : "right"} of the red line are flagged, and hatched bars are mistakes.</p>
    <p class="notice screen-only ${page.settled ? "" : "warning"}">${status}</p>
    ${stage(page, shadeKey(page))} ${money(page)}`;
}

function includedRows(page: Page, { cases }: SignOff) {
  const tables = Object.entries(cases ?? {}).map(([cell, rows]) => {
    const { title } = CELLS[cell as Cell];
    return html`<h3>${title}</h3>${casesNote(page, page.pointStop, cell as Cell, rows)}${rowsTable(title, rows)}`;
  });
  return cases && section("Rows nearest the threshold", tables, "included");
}

/** This may print alone on its page, so it says what is signed, and of which data. */
function signatures(page: Page, signOff: SignOff) {
  return html`<p>The decision signed here is: <b>${page.point.rule}</b></p>
    ${told(signOff, "signed")}
    <div class="signatures">${["Prepared by", "Approved by"].map((role) => html`<p>${role}</p><p>Signature</p><p>Date</p>`)}</div>`;
}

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
      ${section("The score itself", diagnosticsPanel(page))} ${includedRows(page, signOff)}
      ${section("Data", told(signOff, "provenance"), "together provenance")}
      ${section("Methods", told(signOff, "methods"), "together")}
      ${section("Reproduce and deploy", recipes(page))}
      ${section("Sign-off", signatures(page, signOff), "together")}
    </main>
  </div>`;
}

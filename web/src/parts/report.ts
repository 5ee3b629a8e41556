/** The report: the recorded decision first, then the same stage to try other thresholds, then the record. */
import { html } from "lit-html";
import { HEIGHTS_MEAN, heightsOf } from "../charts/histogram";
import { casesNote } from "../panels/cases";
import { diagnosticsPanel } from "../panels/diagnostics";
import { groupsPanel } from "../panels/groups";
import { modelsPanel } from "../panels/models";
import { recipes } from "../panels/recipes";
import { windowsPanel } from "../panels/windows";
import type { Cell, SignOff } from "../protocol";
import { bandMatrix } from "../rules/band";
import type { Page } from "../state/page";
import { blocksOf, textsOf, told, warnings } from "./blocks";
import { rowsTable } from "./controls";
import { logo } from "./explorer";
import { money, shadeKey } from "./goal";
import { CELLS, matrix } from "./matrix";
import { stage } from "./stage";

const section = (title: string, content: unknown, kind = "") =>
  html`<section class="chapter stack ${kind}"><h2>${title}</h2>${content}</section>`;

function recorded(page: Page, { sections }: SignOff) {
  const { point, pointStop, pointClearStop } = page;
  if (point.part) {
    const lists = sections.filter(({ name }) => ["parts", "unjudged", "matrix"].includes(name));
    return lists.map((each) =>
      section(
        each.title ?? "",
        told([each], each.name),
        each.name === "parts" ? "" : each.name.replace("matrix", "together"),
      ),
    );
  }
  const notes = blocksOf(sections, "matrix").map((part) => ("note" in part ? part.note : "text" in part && part.text));
  const [cells, note, figures] = pointClearStop
    ? [bandMatrix(page, pointStop, pointClearStop, false), page.scene.data.scale, "matrix"]
    : [matrix(page, pointStop, false), notes.join(" "), "metrics"];
  return html`<div class="recorded ${pointClearStop ? "banded" : ""}">
    <div class="stack">${cells}<p class="note">${note}</p></div><div class="stack">${told(sections, figures)}</div>
  </div>`;
}

function decision(page: Page, signOff: SignOff) {
  const estimates = `Each figure was measured on a sample, so it is an estimate. Its 95% interval is the range in which
    the true value plausibly lies, for as long as new cases resemble these.`;
  const lead = textsOf(signOff.sections, "classes", "decision");
  const outlook = [
    told(signOff.sections, "constraints", "warnings", "outlook", "assumptions"),
    html`<p>${estimates}</p>`,
  ];
  return html`
    <div class="lead stack"><h1>${page.point.rule}</h1><p>${lead.slice(0, 2).join(" ")}</p><p>${lead.slice(2).join(" ")}</p>
      ${warnings(textsOf(signOff.sections, "rival"))}</div>
    ${recorded(page, signOff)}
    ${section("Will it hold?", outlook)}`;
}

function exploration(page: Page) {
  const status = page.settled
    ? "Drag a line to see what another threshold would do. The recorded decision does not change."
    : page.clearStop
      ? "You are trying another band. The dashed lines mark the recorded one."
      : `You are trying ${page.stop.label}. The recorded decision is ${page.pointStop.label}, marked by the dashed line.`;
  return html`<p class="introduction">The bars show ${HEIGHTS_MEAN[heightsOf(page)]}. Positives are above the axis and negatives below. Cases to the
      ${page.scene.data.lower_is_positive ? "left" : "right"} of the red line are flagged, and hatched bars are mistakes.
      ${page.clearStop ? "Those between the two lines go to review." : null}</p>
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
    ${told(signOff.sections, "signed")}
    <div class="signatures">${["Prepared by", "Approved by"].map((role) => html`<p>${role}</p><p>Signature</p><p>Date</p>`)}</div>`;
}

let printing: Page | undefined;
addEventListener("beforeprint", () => printing?.undrag());

export function report(page: Page) {
  printing = page;
  const signOff = page.remote("sign_off").value;
  if (!signOff) return null;
  const { data } = page.scene;
  const { part } = page.point;
  return html`<div class="sheet report">
    <header><p class="brand">${logo}cutline</p><p>Threshold decision · ${data.name}</p></header>
    <main class="stack">
      ${decision(page, signOff)}
      ${section(part ? `Every threshold, in the worst ${part.key}: ${part.name}` : "Every threshold", exploration(page))}
      ${data.by && !part ? section(`Groups by ${data.by}`, groupsPanel(page), "together") : null}
      ${data.is_timed ? section("Over time", windowsPanel(page)) : null}
      ${data.models.length > 1 && !part ? section("Other models", modelsPanel(page), "together") : null}
      ${part ? null : section("The score itself", diagnosticsPanel(page))} ${includedRows(page, signOff)}
      ${section("Data", told(signOff.sections, "provenance"), "together provenance")}
      ${section("Methods", told(signOff.sections, "methods"), "together")}
      ${section("Reproduce and deploy", recipes(page))}
      ${section("Sign-off", signatures(page, signOff), "together")}
    </main>
  </div>`;
}

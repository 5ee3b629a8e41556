/** The live page, in a browser tab or a notebook. */
import { html, svg } from "lit-html";
import { bytes, count, percent } from "../format";
import { GONE } from "../hosts/server";
import { lessonLinks, lessonText } from "../lessons/view";
import { casesDialog } from "../panels/cases";
import { panels } from "../panels/index";
import { installDialog } from "../panels/install";
import { uploadDialog } from "../panels/upload";
import { partsCard } from "../rules/parts";
import { openingPlace } from "../state/address";
import type { Page } from "../state/page";
import { Upload } from "../state/upload";
import { statuses, warnings } from "./blocks";
import { inputOf, problem, select } from "./controls";
import { goalCard } from "./goal";
import { simulator } from "./simulator";
import { stage } from "./stage";

export const logo = html`<svg class="logo" viewBox="0 0 28 24" aria-hidden="true">${svg`
  <path class="positive" d="M9 12c4 0 4-9 8.500-9S22 12 27 12z"/>
  <path class="negative" d="M1 12c5 0 5 9 9.500 9S15 12 19 12z"/>
  <path class="cut-line" d="M14 0v24"/>`}</svg>`;

function dataLine(page: Page) {
  const { data } = page.scene;
  const { source } = page.query;
  const models = data.models.map((name, index): [string, string] => [String(index), name]);
  const setModel = (model: string) => page.change({ source: { ...source, model: Number(model) } });
  return html`<div class="data-line">
    <p><b>${data.name}</b> <span data-value="rows">${count(data.rows)}</span> ${data.is_counted ? "observations" : "rows"} ·
      <span class="positive">positive is “${data.positive}”</span> · base rate ${percent(data.base_rate)}
      ${data.notes.map((note) => html` · ${note}`)}</p>
    ${models.length > 1 ? select("Model", String(source.model), models, setModel) : null}
    ${data.can_reopen ? html`<button @click=${() => new Upload(page)}>Columns</button>` : null}
  </div>`;
}

function header(page: Page) {
  const { saving } = page.display;
  const simulated = page.query.source.simulation !== null;
  const [file, given] = [page.query, page.start.query].map(({ source }) => source.dataset?.split("-")[0]);
  const isDropped = !simulated && file !== given;
  const pick = (event: Event) => {
    const input = inputOf(event);
    if (input.files?.[0]) new Upload(page, input.files[0]);
    input.value = "";
  };
  const picker = html`<label class="button" title="Or drop a file on the page, up to ${bytes(page.start.upload_limit)}">
    Open a file<input class="unseen" type="file" @change=${pick}></label>`;
  return html`<header>
    <h1>${logo}cutline</h1>
    ${simulated ? lessonLinks(page) : dataLine(page)}
    <div class="actions">
      ${isDropped ? html`<button @click=${() => page.go(openingPlace(page.start))}>Close the file</button>` : null}
      ${page.host.upload ? picker : null}
      ${page.host.installer ? html`<button @click=${() => page.show({ installing: true })}>Open a file</button>` : null}
      <button ?disabled=${Boolean(saving)} @click=${() => page.download("report_file", "report.html")}>
        ${saving === "report_file" ? "Writing…" : "Save report"}</button>
    </div>
  </header>`;
}

function receive(page: Page, { items, files }: DataTransfer): void {
  const isFolder = [...items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  if (files.length === 1 && !isFolder) return void new Upload(page, files[0]);
  page.display.upload?.cancel();
  page.show({ dropping: false });
  const arrived = files.length > 1 ? `${files.length} were dropped` : "this is a folder";
  page.complain(
    `The page opens one file at a time, but ${arrived}. To read a folder as one table, run "cutline explore FOLDER".`,
  );
}

/** Python's own warnings are about files and their columns, so the simulator has none. */
function oneClass({ stop }: Page) {
  const lacking =
    stop.get("tp") + stop.get("fn") ? (stop.get("fp") + stop.get("tn") ? null : "negatives") : "positives";
  const text = `This sample happens to hold no ${lacking}, so it cannot show how well the score separates the classes.`;
  return warnings(lacking ? [`${text} Raise Samples, move Balance or press Regenerate.`] : []);
}

function dataWarnings(page: Page) {
  const { warnings, can_reopen } = page.scene.data;
  const mend = can_reopen
    ? html`<button class="link" @click=${() => new Upload(page)}>Change how it is read</button>`
    : null;
  return warnings.map((text) => html`<p class="notice warning">${text} ${mend}</p>`);
}

export function explorer(page: Page) {
  const { display } = page;
  const { simulation } = page.query.source;
  const hover = (event: DragEvent) => {
    if (!(page.host.upload || page.host.installer) || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (page.host.installer) page.show({ installing: true });
    else if (event.type === "drop") receive(page, event.dataTransfer);
    else if (display.dropping !== (event.type === "dragover")) page.show({ dropping: event.type === "dragover" });
  };
  const inBrief = [problem(page.point.infeasible), statuses(page.point.constraints, !page.settled)];
  const target = html`<div class="drop-target">Drop a file of labels and scores
    <small>CSV, Parquet, Excel, JSON and more, up to ${bytes(page.start.upload_limit)}. It stays on this computer.</small></div>`;
  return html`<div class="sheet ${page.asking ? "asking" : ""}" @dragover=${hover} @dragleave=${hover} @drop=${hover}>
    ${header(page)}
    <main class="stack">
      ${simulation ? [simulator(page, simulation), lessonText(page), oneClass(page)] : dataWarnings(page)}
      ${page.alive ? problem(page.error) : problem(GONE)}
      ${page.point.part && partsCard(page, page.point.part)}
      ${stage(page, display.choosing ? goalCard(page) : inBrief)}
      ${warnings(page.point.warnings, !page.settled)} ${panels(page)}
      ${display.cell ? casesDialog(page, display.cell) : null} ${display.upload ? uploadDialog(page, display.upload) : null}
      ${display.installing ? installDialog(page) : null} ${display.dropping ? target : null}
    </main>
  </div>`;
}

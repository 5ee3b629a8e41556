import { html } from "lit-html";
import { count } from "../format";
import { awaited, dialog, type Options, problem, rowsTable, segments, waiting } from "../parts/controls";
import { CELLS } from "../parts/matrix";
import type { Cases, Cell } from "../protocol";
import type { Page } from "../state/page";
import type { Stop } from "../state/stops";

const ORDERS: Options = [
  ["nearest", "Nearest the line"],
  ["confident", "Most confident"],
];

export function casesNote({ scene }: Page, stop: Stop, cell: Cell, { rows, total, more_columns }: Cases) {
  const inMatrix =
    stop.get(cell) === total ? "" : `In the matrix they count as ${count(stop.get(cell))}. ${scene.data.scale}`;
  const columns = more_columns ? `There is no room for ${count(more_columns)} more of their columns.` : "";
  return html`<p class="note">Showing ${count(rows.length)} of ${count(total)} ${total === 1 ? "row" : "rows"}. ${inMatrix} ${columns}</p>`;
}

export function casesDialog(page: Page, cell: Cell) {
  const { confidentFirst, saving } = page.display;
  const wanted = { cell, nearest: !confidentFirst };
  const setOrder = (order: string) => page.show({ confidentFirst: order === "confident" });
  const content = (cases: Cases) => [casesNote(page, page.stop, cell, cases), rowsTable("Rows", cases)];
  const rows = page.remote("cases", { ...page.answered, ...wanted });
  const limit = count(page.start.download_limit);
  return dialog(
    `${CELLS[cell].title} at ${page.stop.label}`,
    () => page.show({ cell: undefined }),
    html`<div class="fields">
        ${segments("Order", confidentFirst ? "confident" : "nearest", ORDERS, setOrder)}
        <button ?disabled=${Boolean(saving)} @click=${() => page.download("cases_file", `${cell}.csv`, wanted)}>Download CSV</button>
        <span class="note">The first ${limit} rows at most.</span>
      </div>
      ${problem(page.error)} ${rows.stale || !page.settled ? waiting : awaited(rows, content)}`,
  );
}

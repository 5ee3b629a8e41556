import { html } from "lit-html";
import { count } from "../format";
import { awaited, dialog, type Options, problem, rowsTable, segments, waiting } from "../parts/controls";
import { CELLS } from "../parts/matrix";
import type { Cases, Cell } from "../protocol";
import type { Page } from "../state/page";

const ORDERS: Options = [
  ["nearest", "Nearest the line"],
  ["confident", "Most confident"],
];

export function casesDialog(page: Page, cell: Cell) {
  const { confidentFirst, saving } = page.display;
  const wanted = { cell, nearest: !confidentFirst };
  const setOrder = (order: string) => page.show({ confidentFirst: order === "confident" });
  const content = (cases: Cases) =>
    html`<p class="note">Showing ${count(cases.rows.length)} of ${count(cases.total)} rows.</p>${rowsTable("Rows", cases)}`;
  const rows = page.remote("cases", { ...page.answered, ...wanted });
  const limit = count(page.start.download_limit);
  return dialog(
    `${CELLS[cell].title} at ${page.stop.text}`,
    () => page.show({ cell: undefined }),
    html`<div class="fields">
        ${segments("Order", confidentFirst ? "confident" : "nearest", ORDERS, setOrder)}
        <button ?disabled=${Boolean(saving)} @click=${() => page.download("cases_file", `${cell}.csv`, wanted)}>Download CSV</button>
        <span class="note">The first ${limit} rows at most.</span>
      </div>
      ${problem(page.error)} ${rows.stale || !page.settled ? waiting : awaited(rows, content)}`,
  );
}

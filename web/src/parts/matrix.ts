import { html } from "lit-html";
import { ifDefined } from "lit-html/directives/if-defined.js";
import { count, percent } from "../format";
import type { Cell } from "../protocol";
import type { Page } from "../state/page";
import type { Stop } from "../state/stops";

/** `share` is the metric that gives the cell's share of its row. */
export const CELLS = {
  tp: { title: "True positives", kind: "hit", sign: "✓", share: "recall" },
  fn: { title: "False negatives", kind: "error", sign: "✕", share: "fnr" },
  fp: { title: "False positives", kind: "error", sign: "✕", share: "fpr" },
  tn: { title: "True negatives", kind: "hit", sign: "✓", share: "specificity" },
};

export const CELL_ORDER = Object.keys(CELLS) as Cell[];

/** A matrix that is not `live` shows a recorded stop, and cannot be clicked. */
export function matrix(page: Page, stop: Stop, live: boolean) {
  const { data } = page.scene;
  const largest = Math.max(...CELL_ORDER.map((name) => stop.get(name) || 0));
  const cell = (name: Cell, of: string) => {
    const { title, kind, sign, share } = CELLS[name];
    const text = count(stop.get(name));
    const content = html`
      <span class="name"><span aria-hidden="true">${sign}</span> ${title} <b>${name.toUpperCase()}</b></span>
      <strong class=${text.length > 9 ? "long" : ""} data-value=${ifDefined(live ? name : undefined)}>${text}</strong>
      <span class="share">${percent(stop.get(share))} of ${of}</span>`;
    const opensRows = live && !page.offline;
    return html`<td class=${kind} style="--depth: ${Math.sqrt(stop.get(name) / largest || 0).toFixed(3)}">
      ${
        opensRows
          ? html`<button class="cell" title="Show these rows" @click=${() => page.show({ cell: name })}>${content}</button>`
          : html`<div class="cell">${content}</div>`
      }
    </td>`;
  };
  const actual = (tone: string, label: string) =>
    html`<th scope="row" class=${tone} title=${label}><span>Actual ${tone}</span></th>`;
  return html`<table class="matrix">
    <thead><tr><td></td>
      <th scope="col">Flagged <span>predicted positive</span></th>
      <th scope="col">Not flagged <span>predicted negative</span></th>
    </tr></thead>
    <tbody>
      <tr>${actual("positive", data.positive)}${cell("tp", "positives")}${cell("fn", "positives")}</tr>
      <tr>${actual("negative", data.negative)}${cell("fp", "negatives")}${cell("tn", "negatives")}</tr>
    </tbody>
  </table>`;
}

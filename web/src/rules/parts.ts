/** A threshold for each group or label: the list, from which any one opens on the stage below. */
import { html } from "lit-html";
import { blocksOf, grid, textsOf, titled, told } from "../parts/blocks";
import { asOptions, awaited, select } from "../parts/controls";
import type { Part, Parts } from "../protocol";
import type { Page } from "../state/page";

export function partsCard(page: Page, part: Part) {
  const { source, goal } = page.answered;
  const open = (name: string) => page.change({ part: name, search: true, threshold: "" });
  const lead = (name: string) =>
    html`<button class="link" aria-current=${name === part.name} @click=${() => open(name)}>${name}</button>`;
  const content = ({ names, sections }: Parts) => html`
    <div class="scores-top">
      <h2>${page.point.rule}</h2>${select(`Open the ${part.key}`, part.name, asOptions(names), open)}
    </div>
    <p>${textsOf(sections, "decision").join(" ")}</p>
    <div class="parts-body">
      <div class="stack listed">
        ${blocksOf(sections, "parts").map((list) => list.kind === "grid" && grid(list, `Each ${part.key}, worst first`, lead))}
        ${titled(sections, "unjudged")}
      </div>
      <div class="stack">${told(sections, "outlook")}
        <details><summary>All together, and beside one shared threshold</summary>
          <div class="stack">${told(sections, "matrix")}</div>
        </details>
      </div>
    </div>
    ${told(sections, "warnings")}`;
  const isTrying = !page.query.search;
  return html`<section class="card parts">${awaited(page.remote("parts", { source, goal }), content)}</section>
    <p class="notice ${isTrying ? "warning" : ""}" data-part>Below is the ${part.key} <b>${part.name}</b> alone.
      ${isTrying ? "You are trying another threshold for it. The list, and anything that you save, keep the chosen one." : null}</p>`;
}

import { html } from "lit-html";
import { inputOf } from "../parts/controls";
import type { Fact } from "../protocol";
import type { Page } from "../state/page";

async function copy(event: Event, text: string): Promise<void> {
  const button = inputOf(event);
  await navigator.clipboard.writeText(text);
  button.classList.add("done");
  setTimeout(() => button.classList.remove("done"), 1500);
}

export function recipes(page: Page) {
  const current = page.settled || page.offline;
  const recipe = ({ label, text }: Fact) => html`<div class="recipe">
    <h3>${label}</h3>
    <button class="quiet screen-only" aria-label="Copy ${label}" ?disabled=${!current}
      @click=${(event: Event) => copy(event, text)}>Copy</button>
    <pre data-recipe=${label}>${text}</pre>
  </div>`;
  return html`<div class="recipes ${current ? "" : "stale"}">${page.point.recipes.map(recipe)}</div>`;
}

export const recipesPanel = (page: Page) => html`${recipes(page)}
  <p><button @click=${() => page.download("decision_file", "decision.json")}>Save decision file</button>
    <span class="note">“cutline check” tests it against new data.</span></p>`;

/** What opens below the first screen. A closed panel asks Python for nothing. */
import { html } from "lit-html";
import { otherMetrics } from "../parts/metrics";
import type { Page } from "../state/page";
import { diagnosticsPanel } from "./diagnostics";
import { groupsPanel } from "./groups";
import { guide } from "./guide";
import { modelsPanel } from "./models";
import { recipesPanel } from "./recipes";
import { windowsPanel } from "./windows";

export function panels(page: Page) {
  const { by, models, is_timed } = page.scene.data;
  const panel = (title: string, hint: string, content: (page: Page) => unknown) => {
    const open = page.display.panels[title];
    const toggle = (event: ToggleEvent) =>
      page.show({ panels: { ...page.display.panels, [title]: event.newState === "open" } });
    return html`<details @toggle=${toggle}>
      <summary><h2>${title}</h2><span>${hint}</span></summary>
      ${open ? html`<div class="panel stack">${content(page)}</div>` : null}
    </details>`;
  };
  return html`<div class="panels">
    ${panel("More metrics", page.clearStop ? "At the threshold that flags" : "MCC, NPV, likelihood ratios and the rest", otherMetrics)}
    ${by ? panel("Groups", `Each ${by} at this threshold, worst first`, groupsPanel) : null}
    ${is_timed ? panel("Over time", "Each day, week or month at this threshold", windowsPanel) : null}
    ${models.length > 1 ? panel("Models", "Which ranks better, and what a swap would change", modelsPanel) : null}
    ${panel("Is the score a probability?", "Calibration, net benefit, gain and lift", diagnosticsPanel)}
    ${panel("Use this threshold", "The Python call, the command, SQL and the decision file", recipesPanel)}
    ${panel("Guide", "What everything on this page means", guide)}
  </div>`;
}

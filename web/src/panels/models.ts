import { html } from "lit-html";
import { decimal, span } from "../format";
import { awaited, type Options, select, table } from "../parts/controls";
import type { Estimate, ModelsView } from "../protocol";
import type { Page } from "../state/page";

const MATCHES = ["flag_rate", "fpr", "recall"];
const withInterval = (estimate: Estimate) => html`${decimal(estimate.value)}<small>${span(estimate, decimal)}</small>`;
const prose = (text: string) => html`<span class="prose">${text}</span>`;

export function modelsPanel(page: Page) {
  const { matchOn } = page.display;
  const options: Options = MATCHES.map((name) => [name, page.metric(name).title]);
  const headings = [
    "Model",
    "AUC",
    "AP",
    "AUC, less that of the model shown",
    `With the same ${page.metric(matchOn).title.toLowerCase()}`,
  ];
  const content = ({ rows }: ModelsView) =>
    table(
      "Models",
      headings,
      rows.map((row) => [
        html`<b>${row.name}</b>`,
        withInterval(row.auc),
        withInterval(row.average_precision),
        prose(row.difference),
        prose(row.match),
      ]),
    );
  return html`
    ${page.offline ? null : html`<div class="fields">${select("Match on", matchOn, options, (name) => page.show({ matchOn: name }))}</div>`}
    ${awaited(page.remote("models", { ...page.answered, match: matchOn }), content, page.settled || page.offline)}`;
}

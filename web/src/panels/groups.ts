import { html } from "lit-html";
import { figure } from "../charts/chart";
import { GROUPS_DRAWN, groupRates } from "../charts/diagnostics";
import { count, span, writer } from "../format";
import { awaited, table } from "../parts/controls";
import { CELL_ORDER } from "../parts/matrix";
import type { GroupsView } from "../protocol";
import type { Page } from "../state/page";

function content(page: Page, groups: GroupsView) {
  const rates = Object.keys(groups.rows[0].rates).map((name) => page.metric(name));
  const rows = groups.rows.map((group) => [
    html`<b>${group.name}</b>`,
    ...rates.map((metric) => {
      const estimate = group.rates[metric.name];
      return html`${writer(metric)(estimate.value)}<small>${span(estimate, writer(metric))}</small>`;
    }),
    count(group.rows),
    ...CELL_ORDER.map((cell) => count(group.counts[cell])),
  ]);
  const headings = [
    "Group",
    ...rates.map(({ title }) => title),
    "Rows",
    ...CELL_ORDER.map((cell) => cell.toUpperCase()),
  ];
  const at = groups.threshold.endsWith("inf") ? page.pointStop.label : `threshold ${groups.threshold}`;
  const shown =
    groups.total > rows.length ? `The worst ${rows.length} of ${count(groups.total)} groups` : "Every group";
  return html`
    <p class="note">${shown} at ${at}, worst ${groups.ranked_by} first, with 95% intervals. ${page.scene.data.scale}</p>
    <div class="figures" style="--chart-height: ${44 + 22 * Math.min(rows.length, GROUPS_DRAWN)}px">
      ${rates.slice(0, 3).map((metric) => figure(groupRates(groups, metric)))}
    </div>
    ${table("Groups", headings, rows)}`;
}

export const groupsPanel = (page: Page) =>
  awaited(page.remote("groups"), (groups) => content(page, groups), page.settled || page.offline);

import { html } from "lit-html";
import { figure } from "../charts/chart";
import { overTime } from "../charts/windows";
import { titled, told } from "../parts/blocks";
import { asOptions, awaited, select } from "../parts/controls";
import type { WindowsView } from "../protocol";
import type { Page } from "../state/page";

const LENGTHS = ["hour", "day", "week", "month"];

export function windowsPanel(page: Page) {
  const { every = "" } = page.display;
  const found = page.remote("windows", { ...page.answered, every });
  const shown = every || found.value?.every || "";
  const menu = select("Every", shown, asOptions([...new Set([shown, ...LENGTHS])]), (every) => page.show({ every }));
  const content = ({ sections, series, edges }: WindowsView) => {
    const has = (state: "broken" | "late") => series.some((each) => each[state].length);
    const only = (isFinding: boolean) =>
      sections.map((each) => ({
        ...each,
        blocks: each.blocks.filter(({ kind }) => (kind === "statuses") === isFinding),
      }));
    const tell = sections.length > 1 ? titled : told;
    return html`${tell(only(true), "time")}
      <div class="figures timeline">${series.map((each) => figure(overTime(each, edges)))}</div>
      <p class="note">Each window’s 95% interval is shaded.
        ${has("broken") ? "A red window, with a cross, misses its limit by more than chance." : null}
        ${has("late") ? "A grey one awaits its labels." : null}</p>
      ${tell(only(false), "time")}`;
  };
  return html`${page.offline ? null : html`<div class="fields">${menu}</div>`}
    ${awaited(found, content, page.settled || page.offline)}`;
}

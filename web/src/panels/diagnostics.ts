import { html } from "lit-html";
import { figure } from "../charts/chart";
import { gain, lift } from "../charts/curves";
import { decisionCurve, reliability } from "../charts/diagnostics";
import { awaited, facts } from "../parts/controls";
import type { Diagnostics } from "../protocol";
import type { Page } from "../state/page";

const ABOUT = `A score is a probability if, of the cases that score 0.3, about 30% are positive: the reliability curve then
  follows the diagonal. The decision curve shows where acting on the score beats flagging all or none. Read it at the risk
  at which you would act; it is not something to maximise.`;

export function diagnosticsPanel(page: Page) {
  const { blind } = page.scene.data;
  if (blind) return html`<p class="note">Calibration, gain and lift are undefined, as ${blind.reason}.</p>`;
  const content = (found: Diagnostics) => html`
    <p class="note">${found.reason ? `${found.reason} Calibration is therefore not shown.` : ABOUT}</p>
    <div class="figures">
      ${found.reason ? null : [figure(reliability(found)), figure(decisionCurve(found))]}
      ${figure(gain(page))} ${figure(lift(page))}
    </div>
    ${facts(found.figures)}`;
  return awaited(
    page.remote("diagnostics", page.point.part ? page.answered : { source: page.answered.source }),
    content,
  );
}

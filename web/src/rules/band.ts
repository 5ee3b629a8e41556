/** A review band's numbers. While a line is dragged, what lies between is the difference of two counted stops. */
import { html } from "lit-html";
import { count, isDefined, percent, span } from "../format";
import type { Estimate } from "../protocol";
import type { Page } from "../state/page";
import type { Stop } from "../state/stops";

export const between = (flag: Stop, clear: Stop, name: string) => clear.get(name) - flag.get(name);

const CLASSES = [
  { tone: "positive", flagged: "tp", cleared: "fn", rate: "recall", rest: "fnr", kinds: ["hit", "error"] },
  { tone: "negative", flagged: "fp", cleared: "tn", rate: "fpr", rest: "specificity", kinds: ["error", "hit"] },
];
const NOTES: Record<string, string> = { tp: "✓ Caught", fn: "✕ Missed", fp: "✕ False alarms", tn: "✓ Cleared" };

/** Intervals are Python's, so they wait for the hand to rest. */
function interval(page: Page, share: string, route: string, isCurrent: boolean) {
  return isCurrent && page.point.band ? span(page.point.band.shares[share][route], percent) : "";
}

/** A table that is not `live` shows the recorded band. */
export function bandMatrix(page: Page, flag: Stop, clear: Stop, live: boolean) {
  const row = ({ tone, flagged, cleared, rate, rest, kinds }: (typeof CLASSES)[number]) => {
    const cells = [
      ["flag", kinds[0], NOTES[flagged], flag.get(flagged), flag.get(rate)],
      ["review", "unsure", "To review", between(flag, clear, flagged), between(flag, clear, rate)],
      ["clear", kinds[1], NOTES[cleared], clear.get(cleared), clear.get(rest)],
    ] as const;
    const cell = ([route, kind, name, cases, share]: (typeof cells)[number]) => html`
      <td class=${kind} style="--depth: ${Math.sqrt(share || 0).toFixed(3)}"><div class="cell">
        <span class="name">${name}</span>
        <strong class=${count(cases).length > 6 ? "long" : ""} data-value=${live ? `${route}-${tone}s` : ""}>${count(cases)}</strong>
        <span class="share">${percent(share)} of ${tone}s</span>
        <span class="share interval">${interval(page, `of_${tone}s`, route, !live || page.settled)}</span>
      </div></td>`;
    return html`<tr><th scope="row" class=${tone}><span>Actual ${tone}</span></th>${cells.map(cell)}</tr>`;
  };
  return html`<table class="matrix routes">
    <thead><tr><td></td><th scope="col">Flagged</th><th scope="col">Reviewed</th><th scope="col">Cleared</th></tr></thead>
    <tbody>${CLASSES.map(row)}</tbody>
  </table>`;
}

export function bandMetrics(page: Page, flag: Stop, clear: Stop) {
  const row = (name: string, title: string, meaning: string, { value, truth }: Partial<Estimate>, ends: string) =>
    html`<li>
      <div class="metric-top"><h3>${title}</h3></div><p class="meaning">${meaning}</p>
      <div class="reading">
        <strong data-value=${name}>${percent(value)}</strong><span class="interval" data-interval=${name}>${ends}</span>
        ${isDefined(truth) ? html`<span>true <b data-truth=${name}>${percent(truth)}</b></span>` : null}
      </div>
    </li>`;
  const metric = (name: string, stop: Stop, meaning: string) =>
    row(
      name,
      page.metric(name).title,
      meaning,
      stop.estimate(name),
      page.settled ? span(stop.estimate(name), percent) : "",
    );
  const daily = between(flag, clear, "alerts_per_day");
  const load = `Of all cases, the share between the two lines${isDefined(daily) ? `: ${count(daily)} reviews a day` : ""}.`;
  const reviewed = { value: between(flag, clear, "flag_rate") };
  return html`<ul class="metrics">
    ${row("review_rate", "Reviewed", load, reviewed, interval(page, "of_cases", "review", page.settled))}
    ${metric("precision", flag, page.metric("precision").meaning)}
    ${metric("npv", clear, "Of the cleared cases, the share that are negative.")}
  </ul>`;
}

import { format } from "d3";
import { html } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import { count } from "../format";
import { readings } from "../lessons/view";
import type { Simulation } from "../protocol";
import type { Page } from "../state/page";
import { type Range, rangeInput } from "./range";

type Dial = Range & { hint?: string };

const QUALITIES: [from: number, word: string][] = [
  [0, "chance"],
  [0.01, "weak"],
  [0.25, "fair"],
  [0.5, "good"],
  [0.9, "near perfect"],
];
const CONTROLS = ["quality", "balance", "samples", "miss", "prevalence", "seed"];
/** These are the goal form's, and have a dial only in a lesson about them. */
const BORROWED = ["miss", "prevalence"];

const share = format(".6~p");
/** A dial's steps must be wider than this rounding, or a key press is rounded back to where it began. */
const roundPower = (exponent: number) => Number((10 ** exponent).toPrecision(2));

function dials(page: Page, { quality, balance, samples }: Simulation): Record<string, Dial> {
  const { source, goal } = page.query;
  const baseRate = page.scene.data.base_rate;
  return {
    quality: {
      label: "Quality",
      range: [0, 1, 0.01],
      position: quality,
      reading: Number(quality.toFixed(2)) === quality ? quality.toFixed(2) : format(".6~r")(quality),
      hint: QUALITIES.findLast(([from]) => quality >= from)?.[1],
      set: (position) => page.simulate({ quality: position }),
    },
    balance: {
      label: "Balance",
      range: [0.01, 0.99, 0.01],
      position: balance,
      reading: share(balance),
      hint: "positive",
      set: (position) => page.simulate({ balance: position }),
    },
    samples: {
      label: "Samples",
      range: [2, 6, 0.05],
      position: Math.log10(samples),
      reading: count(samples),
      set: (position) => page.simulate({ samples: roundPower(position) }),
    },
    miss: {
      label: "A miss costs",
      range: [-1.3, 1.3, 0.1],
      position: Math.log10(Number(goal.costs.fn)),
      reading: goal.costs.fn,
      set: (position) => page.vary({ goal: { ...goal, costs: { ...goal.costs, fn: `${roundPower(position)}` } } }),
    },
    prevalence: {
      label: "Base rate",
      range: [-3, -0.3, 0.1],
      position: Math.log10(Number(source.prevalence || balance) || baseRate),
      reading: source.prevalence ? share(Number(source.prevalence) || baseRate) : share(balance),
      hint: source.prevalence ? "in the world" : "in the lab",
      set: (position) => page.vary({ source: { ...source, prevalence: `${roundPower(position)}` } }),
    },
  };
}

/** On a narrow screen a lesson's own controls, and the figures that they move, stay at the foot of the screen. */
export function simulator(page: Page, simulation: Simulation) {
  const { lesson } = page;
  const all = dials(page, simulation);
  const control = (name: string) => {
    const order = `--place: ${CONTROLS.indexOf(name)}`;
    const regenerate = () => page.simulate({ seed: simulation.seed + 1 });
    if (name === "seed") return html`<button style=${order} @click=${regenerate}>Regenerate</button>`;
    const { label, reading, hint } = all[name];
    return html`<div class="slider dial" style=${order}>
      <span aria-hidden="true">${label}</span>
      ${rangeInput(all[name])}
      <span class="dial-reading ${hint ? "hinted" : ""}"><b>${reading}</b> ${hint}</span>
    </div>`;
  };
  const others = CONTROLS.filter((name) => !BORROWED.includes(name) && !lesson?.controls.includes(name));
  return html`<div class="simulator">
    <div class="dials">${repeat(others, String, control)}</div>
    ${lesson ? html`<div class="dock">${readings(page, lesson)}${repeat(lesson.controls, String, control)}</div>` : null}
  </div>`;
}

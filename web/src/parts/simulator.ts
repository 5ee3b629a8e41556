import { html } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { count } from "../format";
import type { Simulation } from "../protocol";
import type { Page } from "../state/page";
import { inputOf } from "./controls";

interface Dial {
  label: string;
  range: [min: number, max: number];
  position: number;
  reading: string;
  hint: string;
  set(position: number): Partial<Simulation>;
}

const QUALITIES: [from: number, word: string][] = [
  [0, "chance"],
  [0.01, "weak"],
  [0.25, "fair"],
  [0.5, "good"],
  [0.9, "near perfect"],
];

function dials({ quality, balance, samples }: Simulation): Dial[] {
  return [
    {
      label: "Quality",
      range: [0, 1],
      position: quality,
      reading: quality.toFixed(2),
      hint: QUALITIES.findLast(([from]) => quality >= from)?.[1] ?? "",
      set: (position) => ({ quality: position }),
    },
    {
      label: "Balance",
      range: [0.01, 0.99],
      position: balance,
      reading: `${Math.round(100 * balance)}%`,
      hint: "positive",
      set: (position) => ({ balance: position }),
    },
    {
      label: "Samples",
      range: [2, 6],
      position: Math.log10(samples),
      reading: count(samples),
      hint: "",
      set: (position) => ({ samples: Number((10 ** position).toPrecision(2)) }),
    },
  ];
}

export function simulator(page: Page, simulation: Simulation) {
  const dial = ({ label, range, position, reading, hint, set }: Dial) => html`<div class="slider dial">
    <span aria-hidden="true">${label}</span>
    <input type="range" aria-label=${label} aria-valuetext=${reading} min=${range[0]} max=${range[1]} step="0.01"
      .value=${live(String(position))} @input=${(event: Event) => page.simulate(set(inputOf(event).valueAsNumber))}>
    <span class="dial-reading"><b>${reading}</b> ${hint}</span>
  </div>`;
  return html`<div class="simulator">
    ${dials(simulation).map(dial)}
    <button @click=${() => page.simulate({ seed: simulation.seed + 1 })}>Regenerate</button>
  </div>`;
}

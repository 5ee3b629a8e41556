import { html } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { Gesture } from "../charts/pointer";
import { inputOf } from "./controls";

export interface Range {
  label: string;
  range: [min: number, max: number, step: number | "any"];
  position: number;
  reading: string;
  set(position: number): void;
  press?(event: KeyboardEvent): void;
}

// Browsers move a thumb to a finger as it lands, though it may only be scrolling. Such a move waits until it is meant.
const gesture = new Gesture();
let isInDoubt = false;
let heldBack: number | undefined;

export function rangeInput({ label, range: [min, max, step], position, reading, set, press }: Range) {
  const point = (event: PointerEvent) => {
    const picks = gesture.picks(event);
    if (event.type === "pointerdown") [isInDoubt, heldBack] = [event.pointerType === "touch", undefined];
    if (!picks || !isInDoubt) return;
    isInDoubt = false;
    if (heldBack !== undefined) set(heldBack);
  };
  const lift = () => setTimeout(() => (isInDoubt = false));
  const input = (event: Event) => {
    const thumb = inputOf(event);
    if (!isInDoubt) return set(thumb.valueAsNumber);
    [heldBack, thumb.valueAsNumber] = [thumb.valueAsNumber, position];
  };
  return html`<input type="range" aria-label=${label} aria-valuetext=${reading} min=${min} max=${max} step=${step}
    .value=${live(String(position))} @input=${input} @keydown=${press} @touchend=${lift} @touchcancel=${lift}
    @pointerdown=${point} @pointermove=${point} @pointerup=${point} @pointercancel=${point}>`;
}

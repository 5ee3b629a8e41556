import { format } from "d3";
import type { Estimate, Maybe, Metric } from "./protocol";

export const DASH = "–";
const whole = format(",.0f");
const threeDigits = format(",.3~r");

export const isDefined = (value: Maybe | undefined): value is number => value != null && !Number.isNaN(value);

/** Counts are fractions only under weights or a changed base rate. */
export function count(value: number): string {
  if (Number.isInteger(value) || value >= 1000) return whole(value);
  return value < 1 ? threeDigits(value) : format(",.1f")(value);
}

/** Takes more digits near the ends, so that only none reads 0% and only all reads 100%. */
export function percent(value: Maybe | undefined): string {
  if (!isDefined(value)) return DASH;
  const gap = 100 * Math.min(value, 1 - value);
  const digits = gap > 1e-10 && gap < 1 ? 1 - Math.floor(Math.log10(gap)) : 1;
  return `${(100 * value).toFixed(digits)}%`;
}

export function decimal(value: Maybe | undefined): string {
  if (!isDefined(value)) return DASH;
  const size = Math.abs(value);
  if (size === Infinity) return value > 0 ? "∞" : "−∞";
  if (size >= 100) return whole(value);
  return size > 1e-12 && size < 0.001 ? format(".2r")(value) : format(size < 10 ? ".3f" : ".1f")(value);
}

export const writer = (metric: Metric) => (metric.is_share ? percent : decimal);

export function span({ low, high }: Estimate, write: (value: Maybe) => string): string {
  return isDefined(low) && isDefined(high) ? `${write(low).replace("%", "")} to ${write(high)}` : "";
}

export function tick(value: number): string {
  const size = Math.abs(value);
  return size > 0 && (size < 1e-4 || size >= 1e9) ? format(".12~e")(value) : format(",.12~r")(value);
}

export const shortCount = (value: number) => (Math.abs(value) >= 1000 ? format(".3~s")(value) : threeDigits(value));
export const bytes = (value: number) => format(".3~s")(value).replace(/[kMGT]?$/, " $&B");
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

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
export function percent(value: Maybe | undefined, finer = 0): string {
  if (!isDefined(value)) return DASH;
  const gap = 100 * Math.min(value, 1 - value);
  const digits = gap > 1e-10 && gap < 1 ? 1 - Math.floor(Math.log10(gap)) : 1;
  return `${(100 * value).toFixed(digits + finer)}%`;
}

export function decimal(value: Maybe | undefined, finer = 0): string {
  if (!isDefined(value)) return DASH;
  const size = Math.abs(value);
  // An infinite ratio is a number in a packed column, and the text "inf" in JSON.
  if (!Number.isFinite(size)) return value < 0 ? "−∞" : "∞";
  if (size > 1e-12 && size < 0.001) return format(`.${2 + finer}r`)(value);
  return format(`,.${finer + (size < 10 ? 3 : size < 100 ? 1 : 0)}f`)(value);
}

export const writer = (metric: Metric) => (metric.is_share ? percent : decimal);

/** With enough digits to tell the ends apart, however many rows there are. */
export function span({ low, high }: Estimate, write: typeof percent): string {
  if (!isDefined(low) || !isDefined(high)) return "";
  const finer = [0, 1, 2, 3].find((digits) => write(low, digits) !== write(high, digits));
  return `${write(low, finer).replace("%", "")} to ${write(high, finer)}`;
}

export function tick(value: number): string {
  const size = Math.abs(value);
  return size > 0 && (size < 1e-4 || size >= 1e9) ? format(".12~e")(value) : format(",.12~r")(value);
}

export const shortCount = (value: number) => (Math.abs(value) >= 1000 ? format(".3~s")(value) : threeDigits(value));
export const bytes = (value: number) => format(".3~s")(value).replace(/[kMGT]?$/, " $&B");
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

import { format } from "d3";
import type { Estimate, Maybe, Metric } from "./protocol";

export const DASH = "–";
const threeDigits = format(",.3~r");

const styles: Intl.NumberFormat[] = [];

/** Rounds exactly as Python does, so that a figure reads the same in a sentence and in a table. */
function fixed(value: number, digits: number): string {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven" } as const;
  styles[digits] ??= new Intl.NumberFormat("en-US", { ...options, signDisplay: "negative" });
  return styles[digits].format(value.toFixed(40) as `${number}`).replace("-", "−");
}

export const isDefined = (value: Maybe | undefined): value is number => value != null && !Number.isNaN(value);

/** Counts are fractions only under weights or a changed base rate. */
export function count(value: number): string {
  if (Number.isInteger(value) || value >= 1000) return fixed(value, 0);
  return value < 1 ? threeDigits(value) : fixed(value, 1);
}

/** Takes more digits near the ends, so that only none reads 0% and only all reads 100%. */
export function percent(value: Maybe | undefined, finer = 0): string {
  if (!isDefined(value)) return DASH;
  const gap = 100 * Math.min(value, 1 - value);
  const digits = gap > 1e-10 && gap < 1 ? 1 - Math.floor(Math.log10(gap)) : 1;
  return `${fixed(100 * value, digits + finer)}%`;
}

export function decimal(value: Maybe | undefined, finer = 0): string {
  if (!isDefined(value)) return DASH;
  const size = Math.abs(value);
  // An infinite ratio is a number in a packed column, and the text "inf" in JSON.
  if (!Number.isFinite(size)) return value < 0 ? "−∞" : "∞";
  if (size >= 1e15) return format(".2~e")(value);
  if (size > 1e-12 && size < 0.001) return format(`.${2 + finer}r`)(value);
  return fixed(value, finer + (size < 10 ? 3 : size < 100 ? 1 : 0));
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

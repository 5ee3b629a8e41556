/** Numbers as people read them. Python writes them alike, and `tests/present/numbers.json` holds both to that. */
import { format } from "d3";
import type { Estimate, Maybe, MetricInfo } from "./protocol";

export const DASH = "–";
/** Values closer than this are equal. */
const TOLERANCE = 1e-12;
/** Closer to the whole than this, the nines say nothing to a reader. */
const NEARLY = 1e-6;
const MOST_FINER = 6;
const threeDigits = format(",.3~r");
const styles = new Map<string, Intl.NumberFormat>();

export type Writer = (value: Maybe | undefined, finer?: number) => string;

/** Rounds the exact binary value, half to even, as Python does. */
function rounded(value: number, digits: number, notation: "standard" | "scientific" = "standard"): string {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven" } as const;
  const style =
    styles.get(notation + digits) ?? new Intl.NumberFormat("en-US", { ...options, notation, signDisplay: "negative" });
  styles.set(notation + digits, style);
  return style.format(value.toExponential(60) as `${number}`);
}

/** Python's "g" format, for very small and very large numbers. */
function general(value: number, digits: number): string {
  const [mantissa, exponent] = rounded(value, digits - 1, "scientific")
    .split("E")
    .map(Number);
  if (exponent < 0 && exponent >= -4) return String(Number(`${mantissa}e${exponent}`));
  return `${mantissa}e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
}

/** The decimals that show two digits of a small gap. */
const decimalsFor = (gap: number) => 1 - Math.floor(Math.log10(gap));

export const isDefined = (value: Maybe | undefined): value is number => value != null && !Number.isNaN(value);

function plain(value: Maybe | undefined, decimals: number, finer = 0): string {
  if (!isDefined(value)) return DASH;
  const size = Math.abs(value);
  // An infinite ratio is a number in a packed column, and the text "inf" in JSON.
  if (!Number.isFinite(size)) return String(value).startsWith("-") ? "-∞" : "∞";
  if ((size > 0 && size < Number(`1e-${decimals}`)) || size >= 1e15) return general(value, 2 + finer);
  return rounded(value, finer + (size < 100 ? decimals : size < 1000 ? 1 : 0));
}

/** Counts are fractions only under weights, a changed base rate or a volume. */
export const count: Writer = (value, finer = 0) =>
  plain(value, value && Math.abs(value) < 1 ? 3 : 1, finer).replace(/\.0$/, "");

/** Takes more digits near the ends, so that only none reads 0% and only all reads 100%. */
export const percent: Writer = (value, finer = 0) => {
  if (!isDefined(value)) return DASH;
  const gap = Math.min(Math.abs(value), Math.abs(1 - value));
  if (gap >= 0.01 || gap < TOLERANCE) return `${rounded(100 * value, 1 + finer)}%`;
  if (1 - NEARLY < value && value < 1 && !finer) return ">99.9999%";
  return `${rounded(100 * value, decimalsFor(100 * gap) + finer)}%`;
};

/** A metric that is no share. Only a perfect one reads 1.000. */
export const decimal: Writer = (value, finer = 0) => {
  if (!isDefined(value)) return DASH;
  const gap = 1 - value;
  if (!(gap >= TOLERANCE && gap < 0.001)) return plain(Math.abs(value) < TOLERANCE ? 0 : value, 3, finer);
  return 1 - NEARLY < value && !finer ? ">0.999999" : rounded(value, decimalsFor(gap) + finer);
};

export const money: Writer = (value, finer = 0) => plain(value, Math.abs(value ?? 0) >= 1 ? 2 : 4, finer);

const WRITERS: Record<string, Writer> = { alerts_per_day: count, cost: money, savings: money };
export const writer = ({ name, is_share }: Pick<MetricInfo, "name" | "is_share">): Writer =>
  WRITERS[name] ?? (is_share ? percent : decimal);

/** With enough digits to tell the ends apart, however many rows there are. */
export function span({ low, high }: Pick<Estimate, "low" | "high">, write: Writer): string {
  if (!isDefined(low) || !isDefined(high)) return "";
  const finer = [...Array(MOST_FINER + 1).keys()].find((digits) => write(low, digits) !== write(high, digits));
  return `${write(low, finer)} to ${write(high, finer)}`;
}

export function tick(value: number): string {
  const size = Math.abs(value);
  return size > 0 && (size < 1e-4 || size >= 1e9) ? format(".12~e")(value) : format(",.12~r")(value);
}

export const shortCount = (value: number) => (Math.abs(value) >= 1000 ? format(".3~s")(value) : threeDigits(value));
export const bytes = (value: number) => format(".3~s")(value).replace(/[kMGT]?$/, " $&B");
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

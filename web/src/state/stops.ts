import { leastIndex, range } from "d3";
import type { Estimate, Packed } from "../protocol";

function decode(base64: string): Float64Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Float64Array(bytes.buffer);
}

/** Thresholds that Python has counted. Dragging picks one of them, so it never waits and never estimates. */
export class Stops {
  private readonly decoded = new Map<string, Float64Array>();

  constructor(private readonly table: Packed) {}

  has(name: string): boolean {
    return name in this.table.columns;
  }

  column(name: string): Float64Array {
    const column = this.decoded.get(name) ?? decode(this.table.columns[name] ?? "");
    this.decoded.set(name, column);
    return column;
  }

  at(index: number): Stop {
    return new Stop(this, index, this.table.texts[index]);
  }

  /** The stop at the least distance. A distance of NaN rules a stop out. */
  nearest(distance: (index: number) => number): Stop {
    return this.at(Math.max(0, leastIndex(range(this.table.texts.length), distance) ?? 0));
  }

  /** The nearest of the evenly spaced, round thresholds that the slider moves over. */
  nearestRound(score: number): Stop {
    const [thresholds, isRound] = [this.column("threshold"), this.column("is_round")];
    return this.nearest((index) => (isRound[index] ? Math.abs(thresholds[index] - score) : Number.NaN));
  }
}

export class Stop {
  constructor(
    readonly stops: Stops,
    private readonly index: number,
    readonly text: string,
  ) {}

  /** An infinite threshold flags "nothing" or "everything". */
  get extreme(): string | undefined {
    if (Math.abs(this.get("threshold")) !== Infinity) return undefined;
    return this.get("tp") + this.get("fp") ? "everything" : "nothing";
  }

  /** The threshold for a sentence, where `text` is the one to deploy. */
  get label(): string {
    return this.extreme ? `“flag ${this.extreme}”` : this.text;
  }

  get(name: string): number {
    return this.stops.column(name)[this.index] ?? Number.NaN;
  }

  estimate(name: string): Estimate {
    const [low, high, truth] = ["low", "high", "truth"].map((part) => this.get(`${name}.${part}`));
    return { value: this.get(name), low, high, truth };
  }
}

import type * as Plot from "@observablehq/plot";
import { bisectLeft, bisectRight } from "d3";
import { svg } from "lit-html";
import { tick } from "../format";
import type { Histogram } from "../protocol";
import type { Page } from "../state/page";
import type { Stop } from "../state/stops";
import { ACROSS, type Frame } from "./chart";

const WARPS = {
  linear: (score: number) => score,
  log: Math.log,
  logit: (score: number) => Math.log(score / (1 - score)),
};
const PIXELS_PER_CHARACTER = 7;

/** The score axis that the histogram and the charts against the threshold share. */
export class ScoreAxis {
  readonly histogram: Histogram;
  readonly domain: [number, number];
  private readonly ends: [number, number];

  constructor(private readonly page: Page) {
    this.histogram = page.scene.histograms[page.axis] as Histogram;
    const { edges } = this.histogram;
    this.ends = [edges[0], edges[edges.length - 1]];
    this.domain = [this.place(-Infinity), this.place(Infinity)];
  }

  /** Scores beyond the axis, such as zero on a log axis, are drawn at its end. */
  place = (score: number): number => WARPS[this.page.axis](Math.min(Math.max(score, this.ends[0]), this.ends[1]));

  /** A bin includes the edge at which its scores are flagged. */
  binOf(score: number): number {
    const { edges } = this.histogram;
    return (this.page.scene.data.lower_is_positive ? bisectLeft : bisectRight)(edges, score, 1, edges.length - 1) - 1;
  }

  /** Where each whole score has a bin to itself, its rows may spread this far without crossing a threshold. */
  get tieRoom(): number {
    const { slider, data } = this.page.scene;
    const isOneEach = this.page.axis === "linear" && slider.step === 1 && this.histogram.edges[1] - this.ends[0] === 1;
    return isOneEach ? (data.lower_is_positive ? -1 : 1) : 0;
  }

  options(width: number, label: string | null): Plot.ScaleOptions {
    const { ticks } = this.histogram;
    const room = PIXELS_PER_CHARACTER * (3 + Math.max(...ticks.map((value) => tick(value).length)));
    const every = Math.ceil((ticks.length * room) / (width - 40));
    const labels = new Map(ticks.filter((_, index) => index % every === 0).map((at) => [this.place(at), tick(at)]));
    return { ...ACROSS, label, domain: this.domain, ticks: [...labels.keys()], tickFormat: (at) => labels.get(at) };
  }

  /** The stop nearest a place on the axis. With a `side`, only those on that side of the line count. */
  stopAt(target: number, side = 0, stop = this.page.stop): Stop {
    const { stops, axis } = this.page;
    if (axis === "linear") return stops.nearestRound(target);
    const thresholds = stops.column("threshold");
    const counts = (index: number) => !side || side * (thresholds[index] - stop.get("threshold")) > 0;
    if (!thresholds.some((_, index) => counts(index))) return stop;
    return stops.nearest((index) => (counts(index) ? Math.abs(this.place(thresholds[index]) - target) : Number.NaN));
  }

  /** Of a band's two lines, a press takes the one on its side of their middle. */
  pick = (origin: number, frame: Frame) => {
    const {
      page,
      domain: [low, high],
    } = this;
    const middle = (this.cut(frame) + this.cut(frame, page.clearStop)) / 2;
    const line = page.clearStop && origin < middle !== page.scene.data.lower_is_positive ? "clear" : "flag";
    return (x: number) =>
      page.drag(this.stopAt(low + ((x - frame.left) / (frame.right - frame.left)) * (high - low)), line);
  };

  /** The threshold's pixel. */
  cut(frame: Frame, stop = this.page.stop): number {
    return frame.x(this.place(stop.get("threshold")));
  }

  bands(frame: Frame, ranges: [number, number][] | null): unknown {
    return ranges?.map((range) => {
      const [from, to] = range.map((score) => frame.x(this.place(Number(score)))).sort((a, b) => a - b);
      const height = frame.bottom - frame.top;
      return svg`<rect class="qualifying" x=${from} width=${Math.max(to - from, 2)} y=${frame.top} height=${height}/>`;
    });
  }

  /** The stretch of scores that has no labels. */
  unlabelled(frame: Frame): unknown {
    const ends = this.page.scene.data.blind?.scores.map((score) => frame.x(this.place(score)));
    if (!ends) return null;
    const [width, height] = [Math.max(ends[1] - ends[0], 2), frame.bottom - frame.top];
    return svg`<rect class="unlabelled" x=${ends[0]} width=${width} y=${frame.top} height=${height}/>
      <text class="chance-label" text-anchor="middle" x=${ends[0] + width / 2} y=${frame.top + 0.4 * height}>
        ${width > 60 ? "no labels" : null}</text>`;
  }

  /** The threshold's line and, once a report's reader has moved it, the recorded decision's. */
  lines(frame: Frame): unknown {
    const line = (kind: string, x: number) => svg`<path class=${kind} d="M${x},${frame.top}V${frame.bottom}"/>`;
    const { page } = this;
    const recorded = page.offline && !page.settled ? [page.pointStop, page.pointClearStop] : [];
    return [
      recorded.map((stop) => stop && line("recorded-line", this.cut(frame, stop))),
      page.clearStop && line("cut-line clearing", this.cut(frame, page.clearStop)),
      line("cut-line", this.cut(frame)),
    ];
  }
}

/** Metrics and cost against the threshold, on the histogram's axis. */
import type * as Plot from "@observablehq/plot";
import { extent, line } from "d3";
import { svg } from "lit-html";
import { shortCount } from "../format";
import type { Page } from "../state/page";
import { ScoreAxis } from "./axis";
import { type Chart, colour, type Dash, type Frame, MARGINS, marker, SHARE, stroke, TICKS } from "./chart";

interface Series {
  column: string;
  tone: string;
  dash: Dash;
  label?: string;
}

interface Sweep extends Pick<Chart, "name" | "title" | "description"> {
  series: Series[];
  y: Plot.ScaleOptions;
  shaded(): [number, number][] | null;
}

function drawing(page: Page, axis: ScoreAxis, series: Series[], frame: Frame) {
  const xs = page.stops.column("threshold").map((threshold) => frame.x(axis.place(threshold)));
  return series.map(({ column, tone, dash, label }, index) => {
    const values = page.stops.column(column);
    const isCorner = (at: number) => values[at] !== values[at - 1] || values[at] !== values[at + 1];
    const corners = [...values.keys()].filter((at) => isCorner(at) && Number.isFinite(values[at]));
    const path = line<number>(
      (at) => xs[at],
      (at) => frame.y(values[at]),
    ).digits(1)(corners);
    const [x, y] = [2 + [0, 84, 152][index], frame.top - 14];
    const key = svg`${stroke(`M${x},${y}h15`, tone, dash)}
      <text class="series" x=${x + 19} y=${y + 4} style="fill: ${colour(tone)}">${label}</text>`;
    return [stroke(path, tone, dash), label ? key : null];
  });
}

function sweep(page: Page, { series, y, shaded, ...about }: Sweep): Chart {
  const axis = new ScoreAxis(page);
  return {
    ...about,
    inputs: [page.axis, ...axis.domain, y.label, ...(y.domain ?? [])],
    plot: (width) => ({ ...MARGINS, x: axis.options(width, "Threshold"), y: { ...TICKS, ...y } }),
    data: page.scene,
    overlay(frame) {
      const lines = drawing(page, axis, series, frame);
      const point = ({ column, tone }: Series) => marker(axis.cut(frame), frame.y(page.stop.get(column)), tone);
      return () => [axis.unlabelled(frame), axis.bands(frame, shaded()), lines, axis.lines(frame), series.map(point)];
    },
    pick: axis.pick,
  };
}

export const tradeOff = (page: Page) =>
  sweep(page, {
    name: "trade-off",
    title: "The trade-off",
    description: "Precision, recall and F1 at every cut",
    series: [
      { column: "precision", tone: "series-0", dash: "dashed", label: "Precision" },
      { column: "recall", tone: "series-2", dash: "dotted", label: "Recall" },
      { column: "f1", tone: "curve", dash: "solid", label: "F1" },
    ],
    y: { ...SHARE, label: null },
    shaded: () => page.point.qualifying,
  });

export function costCurve(page: Page): Chart {
  const label = page.answered.source.volume ? "Cost per day" : "Cost per case";
  const domain = extent([0, ...page.stops.column("cost")]);
  return sweep(page, {
    name: "cost",
    title: "Cost",
    description: "The cost at every cut, with the cheapest range shaded",
    series: [{ column: "cost", tone: "curve", dash: "solid" }],
    y: { label, domain, nice: true, grid: true, ticks: 4, tickFormat: shortCount },
    shaded: () => page.point.near_best && [page.point.near_best],
  });
}

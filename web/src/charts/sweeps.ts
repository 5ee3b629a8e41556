/** Metrics and cost against the threshold, on the histogram's axis. */
import * as Plot from "@observablehq/plot";
import type { Page } from "../state/page";
import { ScoreAxis } from "./axis";
import { type Chart, colour, MARGINS, marker, SHARE, TICKS } from "./chart";

interface Series {
  column: string;
  tone: string;
  label?: string;
  dash?: string;
}

function sweep(
  page: Page,
  about: Pick<Chart, "name" | "title" | "description">,
  series: Series[],
  y: Plot.ScaleOptions,
) {
  const axis = new ScoreAxis(page);
  const { stops } = page;
  const chart: Chart = {
    ...about,
    inputs: [page.scene, page.axis],
    plot(width) {
      const x = stops.column("threshold").map(axis.place);
      const lines = series.map(({ column, tone, label, dash }, index) => {
        const stroke = colour(tone);
        const key = { frameAnchor: "top-left", dx: index * 80 - 14, dy: -17, fill: stroke, fontWeight: 600 } as const;
        return [
          Plot.line(x, { x, y: stops.column(column), stroke, strokeWidth: 1.8, strokeDasharray: dash }),
          label ? Plot.text([label], key) : null,
        ];
      });
      return { ...MARGINS, x: axis.options(width, "Threshold"), y: { ...TICKS, ...y }, marks: lines };
    },
    overlay: (frame) => () => {
      const { near_best, qualifying } = page.point;
      const shaded = about.name === "cost" ? near_best && [near_best] : qualifying;
      const points = series.map(({ column, tone }) => marker(axis.cut(frame), frame.y(page.stop.get(column)), tone));
      return [axis.bands(frame, shaded), axis.lines(frame), points];
    },
    pick: axis.pick,
  };
  return chart;
}

export function tradeOff(page: Page): Chart {
  const about = { name: "trade-off", title: "The trade-off", description: "Precision, recall and F1 at every cut" };
  const series = [
    { column: "precision", tone: "series-0", label: "╌ Precision", dash: "5 3" },
    { column: "recall", tone: "series-2", label: "┈ Recall", dash: "0.5 3.5" },
    { column: "f1", tone: "curve", label: "— F1" },
  ];
  return sweep(page, about, series, { ...SHARE, label: null });
}

export function costCurve(page: Page): Chart {
  const about = { name: "cost", title: "Cost", description: "The cost at every cut, with the cheapest range shaded" };
  const label = page.answered.source.volume ? "Cost per day" : "Cost per case";
  const y = { label, zero: true, nice: true, grid: true, ticks: 4, tickFormat: "~s" };
  return sweep(
    page,
    about,
    [{ column: "cost", tone: "curve" }],
    page.answered.source.volume ? y : { ...y, tickFormat: undefined },
  );
}

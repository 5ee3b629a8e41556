import * as Plot from "@observablehq/plot";
import { isDefined, shortCount } from "../format";
import type { Series } from "../protocol";
import { ACROSS, type Chart, colour, HALO, MARGINS, TICKS } from "./chart";

const CURVE = colour("curve");
const MOST_DOTS = 100;

/** One metric in each window of time, with its interval and its limits. Times are drawn as their own clock read. */
export function overTime(series: Series, edges: string[]): Chart {
  const { name, title, is_share, limits } = series;
  const windows = series.windows.map(([value, low, high], index) => {
    const [start, end] = edges.slice(index, index + 2).map((time) => new Date(`${time}Z`));
    return { value, low, high, start, end, middle: new Date((+start + +end) / 2) };
  });
  const where = (state: "broken" | "late") => series[state].map((index) => windows[index]);
  const measured = windows.filter(({ value }) => isDefined(value));
  const span = { x1: "start", x2: "end" };
  return {
    name: `time-${name}`,
    title,
    description: `${title} in each window of time, with its interval${limits.length ? " and its limit" : ""}`,
    inputs: [series],
    plot: (width) => ({
      ...MARGINS,
      marginTop: 10,
      marginLeft: 46,
      x: {
        ...ACROSS,
        type: "utc",
        label: null,
        ticks: Math.max(width / 90, 6),
        domain: [windows[0].start, windows.at(-1)?.end],
      },
      y: {
        ...TICKS,
        label: null,
        zero: true,
        nice: true,
        grid: true,
        ticks: 4,
        tickFormat: is_share ? "~%" : shortCount,
      },
      marks: [
        Plot.rectX(where("late"), { ...span, fill: colour("faint"), fillOpacity: 0.18 }),
        Plot.rectX(where("broken"), { ...span, fill: colour("error"), fillOpacity: 0.14 }),
        Plot.rect(measured, { ...span, y1: "low", y2: "high", fill: CURVE, fillOpacity: 0.16 }),
        Plot.ruleY(limits, { stroke: colour("ink"), strokeDasharray: "5 3" }),
        Plot.lineY(windows, { x: "middle", y: "value", stroke: CURVE, strokeWidth: 1.6 }),
        Plot.dot(windows.length > MOST_DOTS ? [] : measured, { x: "middle", y: "value", r: 2.5, fill: CURVE }),
        Plot.dot(where("broken"), {
          x: "middle",
          y: "value",
          symbol: "times",
          r: 5,
          stroke: colour("error"),
          strokeWidth: 2.5,
        }),
        Plot.text(limits, {
          y: Number,
          text: () => "limit",
          frameAnchor: "left",
          dx: 4,
          dy: -8,
          fill: colour("ink"),
          ...HALO,
        }),
      ],
    }),
  };
}

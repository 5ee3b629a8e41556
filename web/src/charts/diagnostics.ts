import * as Plot from "@observablehq/plot";
import { median } from "d3";
import type { Diagnostics, GroupsView, MetricInfo } from "../protocol";
import { ACROSS, type Chart, colour, GUIDE_LINE, HALO, MARGINS, SHARE, TICKS } from "./chart";

const CURVE = colour("curve");
const NOTE = { fill: colour("muted"), ...HALO };

export function reliability({ reliability: bins }: Diagnostics): Chart {
  return {
    name: "reliability",
    title: "Reliability",
    description: "The share of positives in each bin of scores, against the bin's mean score",
    inputs: [bins],
    plot: () => ({
      ...MARGINS,
      x: { ...SHARE, ...ACROSS, label: "Mean score" },
      y: { ...SHARE, ...TICKS, label: "Share positive" },
      marks: [
        Plot.line([0, 1], { x: [0, 1], y: [0, 1], ...GUIDE_LINE }),
        Plot.text(["calibrated"], { x: 0.8, y: 0.8, dx: -6, dy: -7, textAnchor: "end", ...NOTE }),
        Plot.ruleX(bins, { x: "score", y1: "low", y2: "high", stroke: CURVE, strokeOpacity: 0.4 }),
        Plot.line(bins, { x: "score", y: "rate", stroke: CURVE, marker: "circle" }),
      ],
    }),
  };
}

export function decisionCurve({ benefit }: Diagnostics): Chart {
  return {
    name: "decision-curve",
    title: "Decision curve",
    description:
      "Net benefit of the model, of flagging all and of flagging none, against the risk that warrants a flag",
    inputs: [benefit],
    plot() {
      const best = Math.max(0, ...benefit.flatMap((point) => [point.model, point.all]));
      const models = benefit.map((point) => point.model);
      // Where a model mostly loses by more than it ever gains, the scale comes from its losses.
      const bottom = ((median(models) ?? 0) < -best ? 1.05 * Math.min(...models) : -best / 5) || -0.01;
      const top = Math.max(best, -bottom / 5);
      const half = benefit.filter((point) => point.all > top / 3).slice(-1);
      return {
        ...MARGINS,
        x: { ...SHARE, ...ACROSS, label: "Risk that warrants a flag" },
        y: { ...TICKS, domain: [bottom, top * 1.05], ticks: 4, grid: true, label: "Net benefit" },
        marks: [
          Plot.ruleY([0], { stroke: colour("faint") }),
          Plot.text(["flag none"], { x: 0.5, y: 0, dy: 9, ...NOTE }),
          Plot.line(benefit, { x: "risk", y: "all", clip: true, ...GUIDE_LINE }),
          Plot.text(half, { x: "risk", y: "all", text: () => "flag all", dx: 5, textAnchor: "start", ...NOTE }),
          Plot.line(benefit, { x: "risk", y: "model", clip: true, stroke: CURVE, strokeWidth: 2 }),
        ],
      };
    },
  };
}

export const GROUPS_DRAWN = 12;

export function groupRates(groups: GroupsView, { name: rate, title, is_share }: MetricInfo): Chart {
  const rows = groups.rows.slice(0, GROUPS_DRAWN).map((row) => row.rates[rate]);
  const y = (_: unknown, index: number) => index;
  const name = (index: number) => groups.rows[index].name;
  return {
    name: `groups-${rate}`,
    title,
    description: `${title} in each group, with its interval`,
    inputs: [groups],
    plot: () => ({
      ...MARGINS,
      marginTop: 4,
      marginBottom: 24,
      marginRight: 18,
      marginLeft: 104,
      x: {
        ...ACROSS,
        type: "linear",
        zero: true,
        nice: true,
        ticks: 4,
        tickFormat: is_share ? "~%" : undefined,
        grid: true,
        label: null,
      },
      y: { type: "point", domain: rows.map(y) },
      marks: [
        Plot.axisY({ tickSize: 0, tickFormat: name, label: null, lineWidth: 8, textOverflow: "ellipsis" }),
        Plot.ruleY(rows, { y, x1: "low", x2: "high", stroke: CURVE, strokeWidth: 4, strokeOpacity: 0.22 }),
        Plot.dot(rows, { y, x: "value", r: 4, fill: CURVE }),
      ],
    }),
  };
}

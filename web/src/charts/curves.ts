/** Curves through the counted stops. Each can be clicked or dragged along to move the threshold. */
import * as Plot from "@observablehq/plot";
import { svg } from "lit-html";
import type { Page } from "../state/page";
import { type Stop, Stops } from "../state/stops";
import { ACROSS, type Chart, colour, GUIDE_LINE, HALO, MARGINS, marker, SHARE, TICKS } from "./chart";

const RIVAL_DASHES = ["5 3", "1.5 3", "8 3 2 3"];
export const rivalTone = (index: number) => `series-${index % 3}`;

interface Plane {
  name: string;
  title: string;
  x: string;
  y: string;
  labels: [string, string];
  guide: { from: number; to: number; label: string };
  curve?: "step-before";
  yScale?: Plot.ScaleOptions;
}

function trace(stops: Stops, plane: Plane) {
  const [x, y] = [stops.column(plane.x), stops.column(plane.y).slice()];
  // Where nothing is flagged precision is undefined; the first step reaches back to there.
  const first = y.findIndex((value) => !Number.isNaN(value));
  if (plane.curve && first > 0) y.fill(y[first], 0, first);
  return { x, y, curve: plane.curve };
}

/** One metric against another. */
function curve(page: Page, plane: Plane): Chart {
  const { scene, stops } = page;
  return {
    name: plane.name,
    title: plane.title,
    description: `${plane.labels[1]} against ${plane.labels[0].toLowerCase()}, with the current operating point`,
    inputs: [scene],
    plot() {
      const line = trace(stops, plane);
      const { from, to, label } = plane.guide;
      const guideLabel = from === to ? { x: 0, dx: 4, dy: from > 0.15 ? 9 : -8 } : { x: 0.5, dx: 6, dy: 9 };
      const rivals = scene.rivals.map((rival, index) => {
        const other = trace(new Stops(rival.stops), plane);
        const stroke = colour(rivalTone(index));
        const legend = { frameAnchor: "bottom-right", dx: -4, dy: -6 - 13 * index, fill: stroke, ...HALO } as const;
        return [
          Plot.line(other.x, { ...other, stroke, strokeDasharray: RIVAL_DASHES[index % 3] }),
          Plot.text([rival.name], { ...legend, lineWidth: 16, textOverflow: "ellipsis" }),
        ];
      });
      return {
        ...MARGINS,
        x: { ...SHARE, ...ACROSS, label: plane.labels[0] },
        y: { ...(plane.yScale ?? SHARE), ...TICKS, label: plane.labels[1] },
        marks: [
          Plot.areaY(line.x, { ...line, y: undefined, y1: 0, y2: line.y, fill: colour("curve"), fillOpacity: 0.07 }),
          Plot.line([0, 1], { x: [0, 1], y: [from, to], ...GUIDE_LINE }),
          Plot.text([label], { ...guideLabel, y: (from + to) / 2, textAnchor: "start", fill: colour("muted") }),
          rivals,
          Plot.line(line.x, { ...line, stroke: colour("curve"), strokeWidth: 2 }),
        ],
      };
    },
    overlay: (frame) => () => {
      const place = (stop: Stop) => [frame.x(stop.get(plane.x)), frame.y(stop.get(plane.y))] as const;
      const [x, y] = place(page.stop);
      const guides = svg`<path class="crosshair" d="M${frame.left},${y}H${x}V${frame.bottom}"/>`;
      const recorded = page.offline ? marker(...place(page.pointStop), "recorded") : null;
      return [Number.isFinite(x + y) ? guides : null, recorded, marker(x, y)];
    },
    pick(x, y, frame) {
      const [xs, ys] = [stops.column(plane.x), stops.column(plane.y)];
      page.drag(stops.nearest((index) => Math.hypot(frame.x(xs[index]) - x, frame.y(ys[index]) - y)));
    },
  };
}

const CHANCE = { from: 0, to: 1, label: "chance" };

export const roc = (page: Page) =>
  curve(page, {
    name: "roc",
    title: "ROC",
    x: "fpr",
    y: "recall",
    labels: ["False positive rate", "Recall"],
    guide: CHANCE,
  });

export function precisionRecall(page: Page): Chart {
  const { base_rate } = page.scene.data;
  return curve(page, {
    name: "precision-recall",
    title: "Precision–recall",
    x: "recall",
    y: "precision",
    labels: ["Recall", "Precision"],
    guide: { from: base_rate, to: base_rate, label: "base rate" },
    curve: "step-before",
  });
}

const byShareFlagged = (page: Page, plane: Omit<Plane, "x" | "labels">, label: string) =>
  curve(page, { ...plane, x: "flag_rate", labels: ["Share of cases flagged", label] });

export const gain = (page: Page) =>
  byShareFlagged(page, { name: "gain", title: "Gain", y: "recall", guide: CHANCE }, "Positives caught");

export function lift(page: Page): Chart {
  const guide = { from: 1, to: 1, label: "chance" };
  const yScale = { zero: true, nice: true, grid: true, ticks: 4 };
  return byShareFlagged(page, { name: "lift", title: "Lift", y: "lift", guide, yScale }, "Times the base rate");
}

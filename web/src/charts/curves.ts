/** Curves through the counted stops. Each can be clicked or dragged along to move the threshold. */
import { curveLinear, curveStepBefore, line, max } from "d3";
import { svg } from "lit-html";
import type { Page } from "../state/page";
import { type Stop, Stops } from "../state/stops";
import { ACROSS, type Chart, colour, type Dash, type Frame, MARGINS, marker, SHARE, stroke, TICKS } from "./chart";

const RIVAL_DASHES: Dash[] = ["dashed", "dotted", "mixed"];
const LONGEST_KEY = 22;

interface Plane {
  name: string;
  title: string;
  x: string;
  y: string;
  labels: [string, string];
  guide: { from: number; to: number; label: string };
  stepped?: boolean;
  /** The top of the y axis, where it is not 100%. */
  top?: number;
}

function trace(stops: Stops, plane: Plane, frame: Frame): string {
  const [xs, ys] = [stops.column(plane.x), stops.column(plane.y)];
  const points: [number, number][] = [];
  xs.forEach((x, index) => {
    const isRepeat = x === xs[index - 1] && ys[index] === ys[index - 1];
    if (!isRepeat && Number.isFinite(x + ys[index])) points.push([frame.x(x), frame.y(ys[index])]);
  });
  // Where nothing is flagged precision is undefined; the first step reaches back to there.
  if (plane.stepped && points.length) points.unshift([frame.left, points[0][1]]);
  return (
    line()
      .curve(plane.stepped ? curveStepBefore : curveLinear)
      .digits(1)(points) ?? ""
  );
}

/** The curves, their names and the line that a model with no skill would follow. */
function drawing({ scene, stops }: Page, plane: Plane, frame: Frame) {
  const { left, right, top, bottom } = frame;
  const [from, to] = [frame.y(plane.guide.from), frame.y(plane.guide.to)];
  const isLow = from === to && from > bottom - 0.2 * (bottom - top);
  const [labelX, labelY] =
    from === to ? [left + 4, from + (isLow ? -5 : 13)] : [(left + right) / 2 + 6, (from + to) / 2 + 13];
  const key = (name: string, tone: string, row: number) => {
    const y = isLow ? top + 13 * (row + 1) : bottom - 6 - 13 * (scene.rivals.length - row);
    const text = name.length > LONGEST_KEY ? `${name.slice(0, LONGEST_KEY)}…` : name;
    return svg`<text class="key" x=${right - 4} y=${y} style="fill: ${colour(tone)}">${text}</text>`;
  };
  const rivals = scene.rivals.map(({ name, stops }, index) => {
    const tone = `series-${index % 3}`;
    return [stroke(trace(new Stops(stops), plane, frame), tone, RIVAL_DASHES[index % 3]), key(name, tone, index + 1)];
  });
  const path = trace(stops, plane, frame);
  return svg`<path class="under" d=${path && `${path}V${bottom}H${left}Z`}/>
    <path class="chance" d="M${left},${from}L${right},${to}"/>
    <text class="chance-label" x=${labelX} y=${labelY}>${plane.guide.label}</text>
    ${rivals} ${stroke(path, "curve", "solid")} ${rivals.length ? key(scene.data.score, "curve", 0) : null}`;
}

/** One metric against another. */
function curve(page: Page, plane: Plane): Chart {
  const y = plane.top ? { domain: [0, plane.top], nice: true, grid: true, ticks: 4 } : SHARE;
  return {
    name: plane.name,
    title: plane.title,
    description: `${plane.labels[1]} against ${plane.labels[0].toLowerCase()}, with the current operating point`,
    inputs: [plane.top],
    plot: () => ({
      ...MARGINS,
      x: { ...SHARE, ...ACROSS, label: plane.labels[0] },
      y: { ...y, ...TICKS, label: plane.labels[1] },
    }),
    data: page.scene,
    overlay(frame) {
      const curves = drawing(page, plane, frame);
      const place = (stop: Stop) => [frame.x(stop.get(plane.x)), frame.y(stop.get(plane.y))] as const;
      return () => {
        const [x, y] = place(page.stop);
        const guides = svg`<path class="crosshair" d="M${frame.left},${y}H${x}V${frame.bottom}"/>`;
        const recorded = page.offline ? marker(...place(page.pointStop), "recorded") : null;
        return [
          curves,
          Number.isFinite(x + y) ? guides : null,
          recorded,
          page.clearStop && marker(...place(page.clearStop), "clearing"),
          marker(x, y),
        ];
      };
    },
    pick: (_origin, frame) => (x, y) => {
      const [xs, ys] = [page.stops.column(plane.x), page.stops.column(plane.y)];
      page.drag(page.stops.nearest((index) => Math.hypot(frame.x(xs[index]) - x, frame.y(ys[index]) - y)));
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
    stepped: true,
  });
}

const byShareFlagged = (page: Page, plane: Omit<Plane, "x" | "labels">, label: string) =>
  curve(page, { ...plane, x: "flag_rate", labels: ["Share of cases flagged", label] });

export const gain = (page: Page) =>
  byShareFlagged(page, { name: "gain", title: "Gain", y: "recall", guide: CHANCE }, "Positives caught");

export function lift(page: Page): Chart {
  const guide = { from: 1, to: 1, label: "chance" };
  const top = max(page.stops.column("lift")) || 1;
  return byShareFlagged(page, { name: "lift", title: "Lift", y: "lift", guide, top }, "Times the base rate");
}

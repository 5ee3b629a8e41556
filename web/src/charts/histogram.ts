/** Positives rise and negatives hang, so the threshold cuts the picture into the matrix's four cells. */
import * as Plot from "@observablehq/plot";
import { max, range, sum, ticks } from "d3";
import { svg } from "lit-html";
import { count, shortCount } from "../format";
import type { Cell } from "../protocol";
import type { Page } from "../state/page";
import { ScoreAxis } from "./axis";
import { type Chart, colour, type Frame, TICKS } from "./chart";

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
const HEADROOM = 1.24;
const CLASSES = [
  { name: "positives", tone: "positive", sign: 1, flagged: "tp", passed: "fn", rate: "recall" },
  { name: "negatives", tone: "negative", sign: -1, flagged: "fp", passed: "tn", rate: "fpr" },
] as const;
const OUTCOMES = { tp: "caught", fn: "missed", fp: "false alarms", tn: "cleared" };
const isError = (cell: Cell) => cell === "fp" || cell === "fn";

export function heightsOf(page: Page) {
  const { base_rate } = page.scene.data;
  const isLopsided = !page.answered.source.simulation && Math.min(base_rate, 1 - base_rate) < 0.1;
  return page.display.heights ?? (isLopsided ? "shares" : "counts");
}

/** What the bars' heights mean, in words. */
export const HEIGHTS_MEAN = {
  counts: "how many cases got each score",
  shares: "what share of each class got each score, so the two classes are drawn to different scales",
  log: "how many cases got each score, on a logarithmic scale",
};

/** Bar heights for both classes, and the ticks that explain them. */
function scaleBars(axis: ScoreAxis, heights: string) {
  const bars = CLASSES.map(({ name }) => {
    const counts = axis.histogram[name];
    const total = sum(counts) || 1;
    if (heights === "shares") return counts.map((value) => value / total);
    return heights === "log" ? counts.map((value) => Math.log10(1 + value)) : counts;
  });
  const peak = max(bars.flat()) || 1;
  const powers = range(1, peak, Math.ceil(peak / 3));
  const even = ticks(0, peak, Number.isInteger(peak) ? Math.min(peak, 3) : 3).slice(1);
  const steps = heights === "log" ? powers.map((power) => Math.log10(1 + 10 ** power)) : even;
  const label = (height: number) => {
    if (heights === "shares") return `${shortCount(100 * Math.abs(height))}%`;
    return shortCount(heights === "log" ? 10 ** Math.abs(height) - 1 : Math.abs(height));
  };
  return { bars, peak, label, steps: [0, ...steps, ...steps.map((step) => -step)] };
}

/** Each row as a dot and as a cross, at its own score and scattered evenly up its bar. */
function glyphs(scores: number[], bars: number[], sign: number, axis: ScoreAxis, frame: Frame, radius: number) {
  const arm = radius * 1.1;
  const places = scores.map((score, rank) => {
    const bar = bars[axis.binOf(score)];
    const room = Math.max(Math.abs(frame.y(bar) - frame.y(0)) - 2 * radius - 1, 0);
    const y = frame.y(0) - sign * (radius + 1 + room * ((rank * GOLDEN_RATIO) % 1));
    const x = frame.x(axis.place(score + axis.tieRoom * (0.06 + 0.88 * ((rank * Math.SQRT2) % 1))));
    return `M${x.toFixed(1)},${y.toFixed(1)}`;
  });
  const cross = `m${-arm},${-arm}l${2 * arm},${2 * arm}m0,${-2 * arm}l${-2 * arm},${2 * arm}`;
  return (from: number, to: number, cell: Cell) => {
    const shape = isError(cell) ? cross : "h0";
    const path = to > from ? places.slice(from, to).join(shape) + shape : "";
    return svg`<path class="dots" data-dots=${cell} d=${path} stroke-width=${isError(cell) ? radius * 0.7 : 2 * radius}/>`;
  };
}

function outline(bars: number[], sign: number, axis: ScoreAxis, frame: Frame): string {
  const xs = axis.histogram.edges.map((edge) => frame.x(axis.place(edge)));
  const gap = xs[1] - xs[0] > 6 ? 0.5 : 0;
  const base = frame.y(0);
  const bar = (height: number, index: number) => {
    // A bin that holds anything stays visible.
    const tip = base - sign * Math.max(base - frame.y(height), 1);
    return height > 0 ? `M${xs[index] + gap},${base}V${tip}H${xs[index + 1] - gap}V${base}Z` : "";
  };
  return bars.map(bar).join("");
}

function handle(x: number, text: string, frame: Frame) {
  const width = 34 + 7.6 * text.length;
  const middle = Math.min(Math.max(x, width / 2), frame.right + 12 - width / 2);
  return svg`<g class="handle" transform="translate(${middle},${frame.top - 12})">
    <rect x=${-width / 2} y="-11" width=${width} height="23" rx="11.5"/>
    <path d="M${-width / 2 + 11},-3l-3.5,3.5l3.5,3.5M${width / 2 - 11},-3l3.5,3.5l-3.5,3.5"/>
    <text y="5">${text}</text>
  </g>`;
}

function overlay(page: Page, axis: ScoreAxis, bars: number[][], frame: Frame) {
  const { dots, data } = page.scene;
  const width = frame.right - frame.left;
  const radius = Math.min(3.6, Math.max(1.2, 0.06 * width * data.rows ** -0.5 + 0.3));
  const layers = CLASSES.map((side, index) => ({
    ...side,
    path: outline(bars[index], side.sign, axis, frame),
    rows: dots?.[side.name].length ?? 0,
    glyphs: dots && glyphs(dots[side.name], bars[index], side.sign, axis, frame, radius),
  }));
  return () => {
    const { stop } = page;
    const x = axis.cut(frame);
    const flaggedSide = data.lower_is_positive ? "left" : "right";
    const quadrant = (layer: (typeof layers)[number], side: "left" | "right") => {
      const cell = side === flaggedSide ? layer.flagged : layer.passed;
      const flaggedRows = Math.round(stop.get(layer.rate) * layer.rows);
      const [from, to] = side === flaggedSide ? [0, flaggedRows] : [flaggedRows, layer.rows];
      const clip = `url(#${frame.id}-${side})`;
      const hatched = isError(cell) && !dots;
      const y = layer.sign > 0 ? frame.top + 15 : frame.bottom - 7;
      const kind = isError(cell) ? "error" : "hit";
      const marks = svg`<g class="${layer.tone} ${kind} ${dots ? "dotted" : ""}">
        <path class="bars" d=${layer.path} clip-path=${clip}/>
        ${hatched ? svg`<path d=${layer.path} clip-path=${clip} fill="url(#${frame.id}-hatch)"/>` : null}
        ${layer.glyphs?.(from, to, cell)}
      </g>`;
      const outcome = cell === "fp" && stop.get(cell) === 1 ? "false alarm" : OUTCOMES[cell];
      const label = svg`<text class="outcome ${side} ${kind}" x=${frame[side] + (side === "left" ? 6 : -6)} y=${y}>
        <tspan class="cell">${cell.toUpperCase()}</tspan> ${count(stop.get(cell))} ${width > 420 ? outcome : ""}
      </text>`;
      return { marks, label };
    };
    const quadrants = layers.flatMap((layer) => [quadrant(layer, "left"), quadrant(layer, "right")]);
    const [from, to] = data.lower_is_positive ? [frame.left, x] : [x, frame.right];
    return svg`
      <defs>
        <clipPath id="${frame.id}-left"><rect width=${x} height=${frame.bottom}/></clipPath>
        <clipPath id="${frame.id}-right"><rect x=${x} width=${frame.right} height=${frame.bottom}/></clipPath>
        <pattern id="${frame.id}-hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <path class="hatch" d="M1,0V5"/>
        </pattern>
      </defs>
      <rect class="flagged-side" x=${from} width=${to - from} y=${frame.top} height=${frame.bottom - frame.top}/>
      ${axis.bands(frame, page.point.qualifying)}
      ${quadrants.map(({ marks }) => marks)} ${axis.lines(frame)}
      ${quadrants.map(({ label }) => label)} ${handle(x, stop.extreme ?? stop.text, frame)}`;
  };
}

export function histogram(page: Page): Chart {
  const axis = new ScoreAxis(page);
  const heights = heightsOf(page);
  return {
    name: "scores",
    title: `${page.scene.data.score}, by class`,
    description: "Histogram of scores, positives upward and negatives downward, cut by a line that can be dragged",
    inputs: [page.scene, page.axis, heights],
    plot(width, height) {
      const { peak, steps, label } = scaleBars(axis, heights);
      const reach = peak * HEADROOM;
      const caption = (name: string) =>
        heights === "shares" ? `% of ${name}` : height < 270 ? name : `Actual ${name}`;
      const side = { frameAnchor: "left", dx: -56, rotate: -90, textAnchor: "middle", fontWeight: 600 } as const;
      return {
        marginLeft: 76, // leaves room for the label of the slider, whose thumb then follows the line
        marginRight: 14,
        marginTop: 26,
        marginBottom: 22,
        x: axis.options(width, null),
        y: { ...TICKS, domain: [-reach, reach], ticks: steps, tickFormat: label, grid: true, label: null },
        marks: [
          Plot.ruleY([0], { stroke: colour("faint") }),
          CLASSES.map(({ name, tone, sign }) =>
            Plot.text([caption(name)], {
              ...side,
              y: [(sign * reach) / 2],
              fill: colour(tone),
            }),
          ),
        ],
      };
    },
    overlay: (frame) => overlay(page, axis, scaleBars(axis, heights).bars, frame),
    pick: axis.pick,
  };
}

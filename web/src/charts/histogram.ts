/** Positives rise and negatives hang, so the threshold cuts the picture into the matrix's four cells. */
import * as Plot from "@observablehq/plot";
import { max, range, sum, ticks } from "d3";
import { svg } from "lit-html";
import { count, shortCount } from "../format";
import type { Cell } from "../protocol";
import { between } from "../rules/band";
import type { Page } from "../state/page";
import { ScoreAxis } from "./axis";
import { type Chart, colour, type Frame, TICKS } from "./chart";

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
const HEADROOM = 1.24;
const CLASSES = [
  { name: "positives", tone: "positive", sign: 1, flagged: "tp", passed: "fn", rate: "recall" },
  { name: "negatives", tone: "negative", sign: -1, flagged: "fp", passed: "tn", rate: "fpr" },
] as const;
const ZONES = ["flag", "review", "clear"];
const OUTCOMES = { tp: "caught", fn: "missed", fp: "false alarms", tn: "cleared" };
const isError = (cell: string) => cell === "fp" || cell === "fn";

export function heightsOf(page: Page) {
  const { base_rate, blind } = page.scene.data;
  const isLopsided = !page.answered.source.simulation && !blind && Math.min(base_rate, 1 - base_rate) < 0.1;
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
  return (from: number, to: number, cell: Cell | "review") => {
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

const handleWidth = (text: string) => 34 + 7.6 * text.length;

/** Each handle sits on its line, unless that would take it off the chart or over the other. */
function handles(page: Page, axis: ScoreAxis, frame: Frame) {
  const placed = [page.stop, page.clearStop].flatMap((stop, index) => {
    const text = stop?.extreme ?? stop?.text;
    return text ? { text, kind: index ? "clearing" : "", x: axis.cut(frame, stop), width: handleWidth(text) } : [];
  });
  if (!page.scene.data.lower_is_positive) placed.reverse();
  const [left, right] = [placed[0], placed[placed.length - 1]];
  const apart = left === right ? 0 : (left.width + right.width) / 2 + 2;
  const push = Math.max(0, apart - (right.x - left.x)) / 2;
  const [first, last] = [left.width / 2, frame.right + 12 - right.width / 2];
  const middles = [
    Math.min(Math.max(left.x - push, first), last - apart),
    Math.max(Math.min(right.x + push, last), first + apart),
  ];
  return placed.map(({ text, kind }, index) => handle(middles[index], text, kind, frame));
}

function handle(middle: number, text: string, kind: string, frame: Frame) {
  const width = handleWidth(text);
  return svg`<g class="handle ${kind}" transform="translate(${middle},${frame.top - 12})">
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
    const { stop, clearStop } = page;
    const clear = clearStop ?? stop;
    const [flaggedSide, clearedSide] = data.lower_is_positive
      ? (["left", "right"] as const)
      : (["right", "left"] as const);
    const edges = [frame[flaggedSide], axis.cut(frame), axis.cut(frame, clear), frame[clearedSide]];
    const zones = ZONES.map((_, at) => ({
      x: Math.min(edges[at], edges[at + 1]),
      width: Math.abs(edges[at + 1] - edges[at]),
    }));
    const part = (layer: (typeof layers)[number], at: number) => {
      const cell = ([layer.flagged, "review", layer.passed] as const)[at];
      const rows = [0, stop.get(layer.rate), clear.get(layer.rate), 1].map((share) => Math.round(share * layer.rows));
      const clip = `url(#${frame.id}-${ZONES[at]})`;
      const y = layer.sign > 0 ? frame.top + 15 : frame.bottom - 7;
      const kind = cell === "review" ? "unsure" : isError(cell) ? "error" : "hit";
      const marks = svg`<g class="${layer.tone} ${kind} ${dots ? "dotted" : ""}">
        <path class="bars" d=${layer.path} clip-path=${clip}/>
        ${isError(cell) && !dots ? svg`<path d=${layer.path} clip-path=${clip} fill="url(#${frame.id}-hatch)"/>` : null}
        ${layer.glyphs?.(rows[at], rows[at + 1], cell)}
      </g>`;
      if (cell === "review") {
        const texts = CLASSES.map(({ flagged }) => `${count(between(stop, clear, flagged))} to review`);
        const text = texts[layers.indexOf(layer)];
        // One label alone would read as the total, so both must fit.
        const room = 7 * Math.max(...texts.map(({ length }) => length));
        const middle = zones[at].x + zones[at].width / 2;
        const fits = zones[at].width > room && Math.min(middle - frame.left, frame.right - middle) > 200;
        return { marks, label: fits ? svg`<text class="outcome middle" x=${middle} y=${y}>${text}</text>` : null };
      }
      const [side, cases] = at ? [clearedSide, clear.get(cell)] : [flaggedSide, stop.get(cell)];
      const outcome = cell === "fp" && cases === 1 ? "false alarm" : OUTCOMES[cell];
      const label = svg`<text class="outcome ${side} ${kind}" x=${frame[side] + (side === "left" ? 6 : -6)} y=${y}>
        <tspan class="cell">${cell.toUpperCase()}</tspan> ${count(cases)} ${width > 420 ? outcome : ""}
      </text>`;
      return { marks, label };
    };
    const parts = layers.flatMap((layer) => (clearStop ? [2, 1, 0] : [2, 0]).map((at) => part(layer, at)));
    const zone = (at: number, kind = "") =>
      svg`<rect class=${kind} x=${zones[at].x} width=${zones[at].width} y=${frame.top} height=${frame.bottom - frame.top}/>`;
    return svg`
      <defs>
        ${ZONES.map((name, at) => svg`<clipPath id="${frame.id}-${name}">${zone(at)}</clipPath>`)}
        <pattern id="${frame.id}-hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <path class="hatch" d="M1,0V5"/>
        </pattern>
      </defs>
      ${zone(0, "flagged-side")} ${clearStop ? zone(1, "review-zone") : null}
      ${axis.unlabelled(frame)} ${axis.bands(frame, page.point.qualifying)}
      ${parts.map(({ marks }) => marks)} ${axis.lines(frame)}
      ${parts.map(({ label }) => label)} ${handles(page, axis, frame)}`;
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

import * as Plot from "@observablehq/plot";
import { html, render, svg, type TemplateResult } from "lit-html";
import { AsyncDirective, directive } from "lit-html/async-directive.js";
import { saveChart } from "./export";
import { Gesture } from "./pointer";

/** Where a drawn plot puts things, in pixels. */
export interface Frame {
  id: string;
  x(value: number): number;
  y(value: number): number;
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export interface Chart {
  /** Names the downloaded file. */
  name: string;
  title: string;
  description: string;
  /** The plot is drawn again only when one of these changes, or its size does. */
  inputs: unknown[];
  plot(width: number, height: number): Plot.PlotOptions;
  /** What `overlay` draws from. Axes are slow to lay out, so new data on the same axes leaves the plot alone. */
  data?: unknown;
  /** Work out what lies over the plot, once for each `data`; the function returned is called on every paint. */
  overlay?(frame: Frame): () => unknown;
  /** Called as a press begins to move the threshold, with where it landed. It returns what follows the pointer. */
  pick?(origin: number, frame: Frame): (x: number, y: number) => void;
}

class ChartDirective extends AsyncDirective {
  private readonly node = document.createElement("div");
  private readonly observer = new ResizeObserver(([{ contentRect }]) => {
    this.size = [Math.round(contentRect.width), Math.round(contentRect.height)];
    this.node.style.setProperty("--shape", this.size.join(" / "));
    this.draw();
  });
  private readonly id = `chart-${Math.random().toString(36).slice(2)}`;
  private readonly gesture = new Gesture();
  private follow?: (x: number, y: number) => void;
  private chart!: Chart;
  private size = [0, 0];
  private drawn?: { inputs: unknown[]; plot: Element; frame: Frame };
  private laid?: { frame: Frame; data: unknown; overlay?: () => unknown };

  render(chart: Chart): Node {
    if (!this.chart) this.reconnected();
    this.chart = chart;
    this.node.className = `chart ${chart.pick ? "pickable" : ""}`;
    this.node.dataset.chart = chart.name;
    this.draw();
    return this.node;
  }

  protected disconnected(): void {
    this.observer.disconnect();
  }

  protected reconnected(): void {
    this.observer.observe(this.node);
  }

  private draw(): void {
    const { chart, size } = this;
    const [width, height] = size;
    if (!width || !height) return;
    const inputs = [...size, ...chart.inputs];
    if (!this.drawn || inputs.some((input, index) => input !== this.drawn?.inputs[index])) {
      const plot = Plot.plot({ width, height, className: "plot", ...chart.plot(width, height) });
      // Plot labels plain groups, which assistive technology rejects; the chart has one description instead.
      for (const group of plot.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
      plot.querySelector("style")?.remove();
      const [x, y] = [plot.scale("x"), plot.scale("y")] as Plot.Scale[];
      const [[left, right], [bottom, top]] = [[...(x.range ?? [])], [...(y.range ?? [])]];
      const frame = { id: this.id, x: x.apply, y: y.apply, left, right, top, bottom };
      this.drawn = { inputs, plot, frame };
    }
    const { frame } = this.drawn;
    if (this.laid?.frame !== frame || this.laid.data !== chart.data) {
      this.laid = { frame, data: chart.data, overlay: chart.overlay?.(frame) };
    }
    const view = html`
      <div class="layers" role="img" aria-label=${chart.description} @pointerdown=${this.point} @pointermove=${this.point} @pointerup=${this.point}
        @pointercancel=${this.point}>
        ${this.drawn.plot}
        <svg viewBox="0 0 ${width} ${height}">${this.laid.overlay?.()}</svg>
      </div>`;
    render(view, this.node);
  }

  private point = (event: PointerEvent): void => {
    const surface = event.currentTarget as HTMLElement;
    if (!this.chart.pick || !this.drawn) return;
    if (event.type === "pointerdown" && event.button === 0) surface.setPointerCapture(event.pointerId);
    if (event.type === "pointerdown") this.follow = undefined;
    if (!this.gesture.picks(event)) return;
    const box = surface.getBoundingClientRect();
    const zoom = box.width / this.size[0];
    this.follow ??= this.chart.pick((this.gesture.origin - box.left) / zoom, this.drawn.frame);
    this.follow((event.clientX - box.left) / zoom, (event.clientY - box.top) / zoom);
  };
}

export const chart = directive(ChartDirective);

/** Buttons that save the chart in their card. They keep clear of all that can be dragged. */
export function downloads(spec: Chart): TemplateResult {
  const button = (type: "svg" | "png") => {
    const saveIt = ({ target }: Event) =>
      saveChart((target as Element).closest(".card")?.querySelector(".chart") as HTMLElement, spec, type);
    const format = type.toUpperCase();
    return html`<button aria-label="Download the ${spec.name} chart as ${format}" @click=${saveIt}>${format}</button>`;
  };
  return html`<div class="downloads">${button("svg")}${button("png")}</div>`;
}

export function figure(spec: Chart, headline?: unknown): TemplateResult {
  return html`<figure class="card">
    <figcaption><h3>${spec.title}</h3>${headline}</figcaption>
    ${chart(spec)} ${downloads(spec)}
  </figure>`;
}

export function marker(x: number, y: number, kind = "current"): unknown {
  return Number.isFinite(x + y) ? svg`<circle class="marker ${kind}" cx=${x} cy=${y} r="5.5"/>` : null;
}

export const colour = (name: string) => `var(--${name})`;
export const MARGINS = { marginLeft: 40, marginRight: 12, marginTop: 22, marginBottom: 36 };
export const TICKS = { tickSize: 0, tickPadding: 6, labelArrow: "none" } as const;
export const ACROSS = { ...TICKS, labelAnchor: "center", labelOffset: 32 } as const;
export const SHARE = { domain: [0, 1], ticks: [0, 0.25, 0.5, 0.75, 1], tickFormat: ".0%", grid: true };
export const GUIDE_LINE = { stroke: colour("faint"), strokeDasharray: "3 4" };
export const HALO = { stroke: colour("card"), strokeWidth: 4 };

const DASHES = { solid: undefined, dashed: "5 3", dotted: "0.5 3.5", mixed: "8 3 2 3" };
export type Dash = keyof typeof DASHES;

export function stroke(path: string | null, tone: string, dash: Dash): unknown {
  return svg`<path class="trace" d=${path} style="stroke: ${colour(tone)}" stroke-dasharray=${DASHES[dash] ?? "none"}/>`;
}

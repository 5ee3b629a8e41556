/** Form controls and small blocks that every part shares. */
import { html, type TemplateResult } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { ref } from "lit-html/directives/ref.js";
import type { Cases, Fact } from "../protocol";
import type { Remote } from "../state/remote";

const MOST_ON_PAPER = 12;

export type Options = [value: string, label: string][];
export const inputOf = (event: Event) => event.target as HTMLInputElement;
export const asOptions = (values: string[]): Options => values.map((value) => [value, value]);

export function select(label: string, value: string, options: Options, set: (value: string) => void, shown = true) {
  const menu = html`<select aria-label=${label} @change=${(event: Event) => set(inputOf(event).value)}>
    ${options.map(([option, text]) => html`<option value=${option} .selected=${live(option === value)}>${text}</option>`)}
  </select>`;
  return shown ? html`<label class="field"><span>${label}</span>${menu}</label>` : menu;
}

export function textField(label: string, value: string, placeholder: string, set: (value: string) => void) {
  return html`<label class="field"><span>${label}</span>
    <input type="text" spellcheck="false" .value=${value} placeholder=${placeholder}
      @change=${(event: Event) => set(inputOf(event).value.trim())}>
  </label>`;
}

export function checkbox(label: string, checked: boolean, set: (checked: boolean) => void) {
  return html`<label class="check">
    <input type="checkbox" .checked=${live(checked)} @change=${(event: Event) => set(inputOf(event).checked)}>${label}
  </label>`;
}

export function segments(label: string, value: string, options: Options, set: (value: never) => void) {
  const segment = ([option, text]: Options[number]) =>
    html`<button aria-pressed=${option === value} @click=${() => set(option as never)}>${text}</button>`;
  return html`<div class="segments" role="group" aria-label=${label}>${options.map(segment)}</div>`;
}

export const problem = (message: string | null | undefined) =>
  message ? html`<p class="notice problem" role="alert">${message}</p>` : null;

export const facts = (list: Fact[]) =>
  html`<dl class="facts">${list.map(({ label, text }) => html`<div><dt>${label}</dt><dd>${text}</dd></div>`)}</dl>`;

export const waiting = html`<p class="waiting">Counting…</p>`;

/** A panel's content, dimmed for as long as it answers an earlier question. */
export function awaited<Value>(remote: Remote<Value>, content: (value: Value) => unknown, current = true) {
  if (remote.value === undefined) return problem(remote.error) ?? waiting;
  const stale = remote.stale || !current;
  return html`<div class="stack ${stale ? "stale" : ""}" aria-busy=${stale}>${content(remote.value)}</div>`;
}

/** Where a table is too wide for a phone or for paper, each row wraps and each cell carries its heading. */
export function table(label: string, headings: string[], rows: unknown[][], kind = "wraps"): TemplateResult {
  const cell = (content: unknown, index: number) => html`<td data-heading=${headings[index]}>${content}</td>`;
  return html`<div class="scroll" role="group" aria-label=${label} tabindex="0">
    <table class="rows ${kind} ${headings.length > MOST_ON_PAPER ? "wide" : ""}">
      <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>`)}</tbody>
    </table>
  </div>`;
}

export function rowsTable(label: string, { columns, rows }: Pick<Cases, "columns" | "rows">) {
  const headings = columns.map((column) => column || "(unnamed)");
  return table(label, headings, rows, "raw");
}

function showModal(element: Element | undefined): void {
  // The element joins the document only when this paint is over.
  queueMicrotask(() => element?.isConnected && (element as HTMLDialogElement).showModal());
}

export function dialog(title: string, close: () => void, content: unknown): TemplateResult {
  const dismiss = (event: Event) => inputOf(event).closest("dialog")?.close();
  return html`<dialog ${ref(showModal)} aria-label=${title} @close=${close}>
    <div class="dialog-top"><h2>${title}</h2><button @click=${dismiss}>Close</button></div>
    ${content}
  </dialog>`;
}

/** Python's typed sections, as the page and the report lay them out. */
import { html } from "lit-html";
import type { Grid, Section, Status } from "../protocol";
import { facts, table } from "./controls";

export function statuses(list: Status[], stale = false) {
  const item = ({ status, text }: Status) => html`<li data-status=${status}>${text}</li>`;
  return list.length ? html`<ul class="statuses ${stale ? "stale" : ""}">${list.map(item)}</ul>` : null;
}

export const warnings = (texts: string[], stale = false) =>
  texts.map((text) => html`<p class="notice warning ${stale ? "stale" : ""}">${text}</p>`);

/** `lead` draws each row's first cell. Only a grid of metrics has meanings, and its second column is the record. */
export function grid({ head, rows, meanings, note }: Grid, label: string, lead?: (name: string) => unknown) {
  const row = ([title, value, ...rest]: string[], index: number) => [
    lead?.(title) ??
      html`<b>${title}</b>${meanings[index] ? html`<small class="prose">${meanings[index]}</small>` : null}`,
    meanings.length ? html`<strong data-recorded=${title}>${value}</strong>` : value,
    ...rest,
  ];
  const headings = head.map((heading, index) => heading || (index ? "Status" : "Figure"));
  return [table(label, headings, rows.map(row)), note ? html`<p class="note">${note}</p>` : null];
}

function block(part: Section["blocks"][number], label: string) {
  if (part.kind === "statuses") return statuses(part.items);
  if (part.kind === "facts") return facts(part.items);
  if (part.kind === "grid") return grid(part, label);
  if (part.kind === "code") return html`<pre>${part.text}</pre>`;
  if (part.tone === "warning") return warnings([part.text]);
  return html`<p class=${part.tone === "plain" ? "" : "note"}>${part.text}</p>`;
}

const named = (sections: Section[], names: string[]) =>
  names.flatMap((name) => sections.filter((each) => each.name === name));

export const blocksOf = (sections: Section[], ...names: string[]) =>
  named(sections, names).flatMap((each) => each.blocks);

export const textsOf = (sections: Section[], ...names: string[]) =>
  blocksOf(sections, ...names).flatMap((part) => (part.kind === "text" ? part.text : []));

export const told = (sections: Section[], ...names: string[]) =>
  named(sections, names).map(({ name, title, blocks }) => blocks.map((part) => block(part, title ?? name)));

/** As `told`, under each section's own title. */
export const titled = (sections: Section[], ...names: string[]) =>
  named(sections, names).map((each) => [each.title ? html`<h3>${each.title}</h3>` : null, told([each], each.name)]);

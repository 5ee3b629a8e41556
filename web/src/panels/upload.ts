import { html } from "lit-html";
import { bytes } from "../format";
import { asOptions, checkbox, dialog, type Options, problem, rowsTable, select, textField } from "../parts/controls";
import type { Control, FirstLook } from "../protocol";
import type { Page } from "../state/page";
import type { Upload } from "../state/upload";

/** These have a place of their own in the form, as their choices come from the file. */
const PLACED = ["sheet", "label", "positive", "negative", "score", "lower_is_positive", "rivals", "turn"];
const NO_COLUMN = " ";

/** A row for each model. A lone score needs no word on how it points beside others. */
function models(upload: Upload, { columns }: FirstLook) {
  const [rivals, turned] = [upload.list("rivals"), upload.list("turn")];
  const score = String(upload.options.score ?? "");
  const turn = (name: string) =>
    name && rivals.length
      ? checkbox("Points the other way", turned.includes(name), (on) =>
          upload.set("turn", on ? [...turned, name] : turned.filter((each) => each !== name)),
        )
      : null;
  const row = (label: string, name: string, blank: string, set: (name: string) => void, more?: unknown) =>
    html`<div class="fields" role="group" aria-label=${name ? `Model ${name}` : "Another model"}>
      ${select(label, name, [["", blank], ...asOptions(columns)], set)} ${more} ${turn(name)}
    </div>`;
  const lower = checkbox("Lower is positive", upload.options.lower_is_positive === true, (on) =>
    upload.set("lower_is_positive", on),
  );
  const rival = (name: string, index: number) =>
    row(index ? `And with (${index + 1})` : "Compare with", name, "None", (picked) =>
      upload.set("rivals", rivals.toSpliced(index, 1, picked).filter(Boolean)),
    );
  return [
    row("Score column", score, "Choose…", (name) => upload.set("score", name), lower),
    [...rivals, ""].map(rival),
  ];
}

function form(upload: Upload, preview: FirstLook, controls: Control[]) {
  const { options } = upload;
  const text = (name: string) => String(options[name] ?? "");
  const menu = (label: string, name: string, blank: string, values = preview.columns) =>
    select(label, text(name), [["", blank], ...asOptions(values)], (value) => upload.set(name, value));
  const others = controls.filter(({ name }) => !PLACED.includes(name) && name !== "query"); // a file is no database
  const control = ({ name, kind, title, names_a_column, can_be_false }: Control) => {
    if (kind === "switch") return checkbox(title, options[name] === true, (on) => upload.set(name, on));
    if (!names_a_column) return textField(title, text(name), "", (value) => upload.set(name, value));
    if (!can_be_false) return menu(title, name, "None");
    const choices: Options = [["", "Automatic"], [NO_COLUMN, "None"], ...asOptions(preview.columns)];
    const chosen = options[name] === false ? NO_COLUMN : text(name);
    return select(title, chosen, choices, (value) => upload.set(name, value !== NO_COLUMN && value));
  };
  const labels = preview.values[text("label")];
  const blank = preview.positives[text("label")] ?? "Choose…";
  const positive = labels
    ? menu("Positive class", "positive", blank, labels)
    : textField("Positive class", text("positive"), "", (value) => upload.set("positive", value));
  return html`
    ${rowsTable("Preview", preview)}
    <div class="fields">
      ${preview.sheets.length > 1 ? menu("Sheet", "sheet", "Choose…", preview.sheets) : null}
      ${menu("Label column", "label", "Choose…")} ${positive}
      ${labels?.length > 2 || options.negative ? menu("Negative class", "negative", "None", labels ?? [text("negative")]) : null}
    </div>
    ${models(upload, preview)}
    <div class="fields">${others.filter(({ kind }) => kind !== "switch").map(control)}</div>
    <div class="fields">
      ${others.filter(({ kind }) => kind === "switch").map(control)}
      <button class="primary last" ?disabled=${upload.working || !options.label || !options.score}
        @click=${() => upload.open()}>Explore</button>
    </div>
    <details><summary>What these options mean</summary>
      ${others.map(({ title, help }) => html`<p class="note"><b>${title}.</b> ${help}</p>`)}
    </details>`;
}

export function uploadDialog(page: Page, upload: Upload) {
  const { file, preview, sent } = upload;
  const progress =
    file && sent < 1 && !preview
      ? html`<progress aria-label="Sending the file" value=${sent}></progress>`
      : html`<progress aria-label="Reading the file"></progress>`;
  const note = file
    ? `${bytes(file.size)}, of at most ${bytes(page.start.upload_limit)}. It goes only to the computer that runs cutline.`
    : "The data is read again with these options. Your goal is kept.";
  return dialog(
    file?.name ?? `Columns · ${page.scene.data.name}`,
    () => upload.cancel(),
    html`<p class="note">${note}</p>
      ${preview ? form(upload, preview, page.start.controls) : null} ${upload.working ? progress : problem(upload.error)}`,
  );
}

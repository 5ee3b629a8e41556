import { html } from "lit-html";
import { bytes } from "../format";
import { asOptions, checkbox, dialog, type Options, problem, rowsTable, select, textField } from "../parts/controls";
import type { Control, FirstLook } from "../protocol";
import type { Page } from "../state/page";
import type { Upload } from "../state/upload";

/** These have a place of their own in the form, as their choices come from the file. */
const PLACED = ["sheet", "label", "positive", "negative", "score"];
const NO_COLUMN = " ";

function form(upload: Upload, preview: FirstLook, controls: Control[]) {
  const { options } = upload;
  const text = (name: string) => String(options[name] ?? "");
  const menu = (label: string, name: string, blank: string, values = preview.columns) =>
    select(label, text(name), [["", blank], ...asOptions(values)], (value) => upload.set(name, value));
  const others = controls.filter(({ name }) => !PLACED.includes(name));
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
      ${labels?.length > 2 ? menu("Negative class", "negative", "None", labels) : null}
      ${menu("Score column", "score", "Choose…")}
    </div>
    <div class="fields">${others.filter(({ kind }) => kind !== "switch").map(control)}</div>
    <div class="fields">
      ${others.filter(({ kind }) => kind === "switch").map(control)}
      <button class="primary last" ?disabled=${upload.working || !options.label || !options.score}
        @click=${() => upload.open()}>Explore</button>
    </div>`;
}

export function uploadDialog(page: Page, upload: Upload) {
  const { file, preview, sent } = upload;
  const progress =
    sent < 1 && !preview
      ? html`<progress aria-label="Sending the file" value=${sent}></progress>`
      : html`<progress aria-label="Reading the file"></progress>`;
  return dialog(
    file.name,
    () => upload.cancel(),
    html`<p class="note">${bytes(file.size)}, of at most ${bytes(page.start.upload_limit)}. The file stays on this computer.</p>
      ${preview ? form(upload, preview, page.start.controls) : null} ${upload.working ? progress : problem(upload.error)}`,
  );
}

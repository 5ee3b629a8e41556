import { html } from "lit-html";
import { bytes } from "../format";
import { asOptions, checkbox, dialog, problem, rowsTable, select, textField } from "../parts/controls";
import type { Preview } from "../protocol";
import type { Page } from "../state/page";
import type { Upload } from "../state/upload";

function form(upload: Upload, preview: Preview) {
  const { options } = upload;
  const text = (name: string) => String(options[name] ?? "");
  const menu = (label: string, name: string, blank: string, values = preview.columns) =>
    select(label, text(name), [["", blank], ...asOptions(values)], (value) => upload.set(name, value));
  const flag = (label: string, name: string) => checkbox(label, options[name] === true, (on) => upload.set(name, on));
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
    <div class="fields">
      ${menu("Compare with", "rival", "None")} ${menu("Group by", "by", "None")}
      ${menu("Weights", "weights", "None")} ${menu("Counts", "counts", "None")}
      ${textField("Marker for missing", text("missing"), "such as -999", (value) => upload.set("missing", value))}
    </div>
    <div class="fields">
      ${flag("Lower is positive", "lower_is_positive")} ${flag("Drop missing", "drop_missing")}
      ${flag("One vs rest", "one_vs_rest")}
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
      ${preview ? form(upload, preview) : null} ${upload.working ? progress : problem(upload.error)}`,
  );
}

import { html } from "lit-html";
import { dialog } from "../parts/controls";
import type { Page } from "../state/page";

export function installDialog(page: Page) {
  return dialog(
    "Open your own file",
    () => page.show({ installing: false }),
    html`<p>This site is the simulator alone. To see your own labels and scores on the same page, install cutline on a
        computer that has Python 3.11 or later:</p>
      <pre>pip install ${page.host.installer}
cutline explore scores.csv</pre>
      <p class="note">It reads CSV, Parquet, Excel, JSON and more, and your file stays on that computer.</p>`,
  );
}

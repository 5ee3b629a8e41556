/** One module, three hosts: a notebook calls `render`; the server's page and the report hold a root to fill. */
import { render } from "lit-html";
import { messageOf } from "./format";
import { type Model, notebookHost } from "./hosts/notebook";
import { reportHost } from "./hosts/report";
import { serverHost } from "./hosts/server";
import { explorer } from "./parts/explorer";
import { report } from "./parts/report";
import type { Host } from "./protocol";
import { Page } from "./state/page";

declare const STYLES: string;

async function mount(root: HTMLElement, host: Host): Promise<Page | undefined> {
  const style = document.createElement("style");
  style.textContent = STYLES;
  root.before(style);
  root.className = "cutline";
  root.dataset.host = host.kind;
  const layout = host.kind === "report" ? report : explorer;
  const waiting = root.appendChild(document.createElement("p"));
  waiting.className = "opening";
  waiting.textContent = host.kind === "notebook" ? "Waiting for the kernel…" : "Counting…";
  try {
    const page = await Page.open(host, (page) => {
      root.ariaBusy = String(page.busy);
      render(layout(page), root);
    });
    waiting.remove();
    return page;
  } catch (error) {
    waiting.textContent = messageOf(error);
  }
}

function renderWidget({ model, el }: { model: Model; el: HTMLElement }): void {
  const shell = el.appendChild(document.createElement("div"));
  // Otherwise JupyterLab takes arrow keys and digits for its own commands.
  shell.dataset.lmSuppressShortcuts = "true";
  const root = shell.attachShadow({ mode: "open" }).appendChild(document.createElement("div"));
  // It also takes Enter, for editing the cell, and then a text box never reports its change.
  root.addEventListener("keydown", (event) => event.key === "Enter" && event.stopPropagation());
  const notebookIsLight = document.body.dataset.jpThemeLight;
  if (notebookIsLight) root.style.colorScheme = notebookIsLight === "true" ? "light" : "dark";
  const opened = mount(root, notebookHost(model));
  model.on("msg:custom", async ({ threshold }) => threshold && (await opened)?.type(threshold));
}

const root = document.getElementById("cutline-page");
const recorded = document.getElementById("cutline-recorded");
if (root) mount(root, recorded ? reportHost(JSON.parse(recorded.textContent)) : serverHost());

export default { render: renderWidget };

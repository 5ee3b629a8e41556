/** One module, three hosts: a notebook calls `render`; the server's page and the report hold a root to fill. */
import { render } from "lit-html";
import { messageOf } from "./format";
import type { Host } from "./hosts/host";
import { type Model, notebookHost } from "./hosts/notebook";
import { reportHost } from "./hosts/report";
import { serverHost } from "./hosts/server";
import { explorer } from "./parts/explorer";
import { report } from "./parts/report";
import { addressMemory, type Memory } from "./state/address";
import { Page } from "./state/page";

declare const STYLES: string;

async function mount(root: HTMLElement, host: Host, memory?: Memory): Promise<Page | undefined> {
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
    const draw = (page: Page) => {
      root.ariaBusy = String(page.busy);
      render(layout(page), root);
    };
    const page = await Page.open(host, draw, memory);
    waiting.remove();
    return page;
  } catch (error) {
    waiting.textContent = messageOf(error);
  }
}

function renderWidget({ model, el }: { model: Model; el: HTMLElement }): () => void {
  const shell = el.appendChild(document.createElement("div"));
  // The page has no width of its own, so in a row of widgets it must ask for one, and be ready to shrink.
  shell.style.cssText = "display: grid; grid-template-columns: minmax(0, 100vw)";
  // Otherwise JupyterLab takes arrow keys and digits for its own commands.
  shell.dataset.lmSuppressShortcuts = "true";
  const root = shell.attachShadow({ mode: "open" }).appendChild(document.createElement("div"));
  // It also takes Enter, for editing the cell, and then a text box never reports its change.
  root.addEventListener("keydown", (event) => event.key === "Enter" && event.stopPropagation());
  const followTheme = () => {
    const isLight = document.body.dataset.jpThemeLight;
    if (isLight) root.style.colorScheme = isLight === "true" ? "light" : "dark";
  };
  const themes = new MutationObserver(followTheme);
  themes.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  followTheme();
  mount(root, notebookHost(model));
  return () => themes.disconnect();
}

const root = document.getElementById("cutline-page");
const recorded = document.getElementById("cutline-recorded");
if (root && recorded) mount(root, reportHost(JSON.parse(recorded.textContent)));
else if (root) mount(root, serverHost(), addressMemory());

export default { render: renderWidget };

/** One module, three hosts: a notebook calls `render`; the server's page and the report hold a root to fill. */
import { type Model, notebookHost } from "./hosts/notebook";
import { reportHost } from "./hosts/report";
import { serverHost } from "./hosts/server";
import { mount } from "./mount";
import { addressMemory } from "./state/address";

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

import { render } from "lit-html";
import { messageOf } from "./format";
import type { Host } from "./hosts/host";
import { explorer } from "./parts/explorer";
import { report } from "./parts/report";
import type { Memory } from "./state/address";
import { Page } from "./state/page";

declare const STYLES: string;

export async function mount(root: HTMLElement, host: Host, memory?: Memory): Promise<Page | undefined> {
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

/** The static site: the page, with a word on Python for as long as that is loading or has failed. */
import { html, render } from "lit-html";
import { mount } from "../../mount";
import { addressMemory } from "../../state/address";
import { type Loading, siteHost } from "./host";

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

function status({ stage, arrived, total, awaited, reason }: Loading) {
  if (stage === "ready") return null;
  if (stage === "failed") {
    return html`<div class="notice problem" role="alert">
      <p>${reason}</p>
      <button @click=${() => location.reload()}>Reload</button>
    </div>`;
  }
  const isAhead = [...awaited].some(({ scene }) => scene);
  return html`<div class="loading ${isAhead ? "ahead" : ""}">
    <span role="status">${stage === "starting" ? "Starting" : awaited.size ? "Waiting for" : "Loading"} Python</span>
    <small>${stage === "downloading" ? `${megabytes(arrived)} of ${megabytes(total)} MB` : null}</small>
    <progress aria-label="Downloading Python" max=${total} value=${arrived}></progress>
  </div>`;
}

const root = document.getElementById("cutline-site") as HTMLElement;
const manifest = JSON.parse(document.getElementById("cutline-recorded")?.textContent ?? "");
const banner = root.appendChild(document.createElement("aside"));
banner.className = "python";
banner.ariaLabel = "Python";

const host = siteHost(manifest, (state) => {
  root.dataset.python = state.stage;
  render(status(state), banner);
});
mount(root, host, addressMemory());

import type { PanelMessage, Staleness } from "./messages";

const host = acquireVsCodeApi();

function send(message: PanelMessage): void {
  host.postMessage(message);
}

// Capturing comes before VS Code's own handler, which would look for the link's anchor.
document.addEventListener(
  "click",
  (event) => {
    const source = event.target instanceof Element ? event.target.closest("[data-line]") : null;
    if (source !== null) {
      event.preventDefault();
      event.stopPropagation();
      send({ path: source.getAttribute("data-path") ?? "", line: Number(source.getAttribute("data-line")) });
    }
  },
  { capture: true },
);

window.addEventListener("message", (event: MessageEvent<Staleness>) => {
  document.getElementById("stale")?.toggleAttribute("hidden", !event.data.stale);
});

document.getElementById("run")?.addEventListener("click", () => {
  send("run");
});

send("loaded");

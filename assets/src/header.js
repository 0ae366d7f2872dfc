// The title, the examples, the file buttons, and the model with its state.
import { modelStatus } from "./client.js";
import { button, element, group, option } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { keysOf } from "./shortcuts.js";

const POLL_MILLISECONDS = 500;

export class Header {
  #polling = false;

  constructor(models, hardware, actions) {
    this.hardware = hardware;
    const title = "Model. Start Lacuna with --allow-model to offer others.";
    this.picker = element(
      "select",
      { "aria-label": "Model", title },
      ...models.map((name) => option(name, name.split("/").at(-1) || name)),
    );
    this.state = element("span", { class: "lacuna-model", role: "status" });
    const quiet = (label, hint, action) => button(label, hint, action, { class: "lacuna-quiet" });
    this.dom = element(
      "header",
      { class: "lacuna-row" },
      element("h1", {}, "Lacuna"),
      group(
        quiet("Open", `Open a file, or drop one here (${keysOf("open")})`, actions.open),
        quiet("Download", `Download the text (${keysOf("download")})`, actions.download),
        quiet("Copy", "Copy the text", actions.copy),
        quiet(
          "Copy diff",
          "Copy the changes since the file was opened, or since the first accepted edit",
          actions.copyDiff,
        ),
        quiet("Shortcuts", `Keyboard shortcuts (${keysOf("shortcuts")})`, actions.shortcuts),
      ),
      group(
        element("span", { class: "lacuna-note" }, "Try"),
        ...EXAMPLES.map((example) =>
          quiet(example.label, "Load an example and run it", () => actions.example(example)),
        ),
      ),
      this.state,
      this.picker,
    );
  }

  // Reports the model's state until it is ready and `isAwaited()` is false.
  async watch(isAwaited = () => false) {
    if (this.#polling) return;
    this.#polling = true;
    for (;;) {
      const { status, message, progress } = await modelStatus();
      const percent = progress == null ? "…" : `: ${Math.floor(progress * 100)}%.`;
      const texts = {
        ready: `Ready on ${this.hardware}`,
        loading: `${message}${percent} You can already paste and mask.`,
      };
      this.state.dataset.status = status;
      if (this.state.textContent !== (texts[status] ?? message)) this.state.textContent = texts[status] ?? message;
      if (status === "ready" && !isAwaited()) break;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
    this.#polling = false;
  }
}

// The title, the examples, the file buttons, and the model with its state.
import { modelStatus } from "./client.js";
import { button, element, group, option } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { keysOf } from "./shortcuts.js";

const POLL_MILLISECONDS = 500;

export class Header {
  #polling = false;
  #isAwaited;

  // `onModel` is given what is known of the picked model, whenever that may have changed.
  constructor(models, hardware, actions, onModel) {
    Object.assign(this, { models, hardware, onModel });
    const title = "Model. Start Lacuna with --allow-model to offer others.";
    this.picker = element(
      "select",
      { "aria-label": "Model", title, onchange: () => this.#describe() },
      ...models.map(({ name }) => option(name, name)),
    );
    this.#describe();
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

  #describe() {
    this.models.forEach(({ name, run_with_real_weights }, index) => {
      const label = (name.split("/").at(-1) || name) + (run_with_real_weights ? "" : " (not run with real weights)");
      if (this.picker.options[index].text !== label) this.picker.options[index].text = label;
    });
    this.onModel(this.models[this.picker.selectedIndex]);
  }

  // Reports the model's state until it is ready and `isAwaited()` is false.
  async watch(isAwaited = () => false) {
    this.#isAwaited = isAwaited;
    if (this.#polling) return;
    this.#polling = true;
    for (;;) {
      // Asked first, since a status from before the wait ended may be the previous model's.
      const wasAwaited = this.#isAwaited();
      const { status, message, progress, model, follows_instructions, run_with_real_weights } = await modelStatus();
      if (status === "ready") {
        const loaded = { follows_instructions, run_with_real_weights };
        this.models = this.models.map((known) => (known.name === model ? { ...known, ...loaded } : known));
        this.#describe();
      }
      const percent = progress == null ? "…" : `: ${Math.floor(progress * 100)}%.`;
      const texts = {
        ready: `Ready on ${this.hardware}`,
        loading: `${message}${percent} You can already paste and mask.`,
      };
      this.state.dataset.status = status;
      if (this.state.textContent !== (texts[status] ?? message)) this.state.textContent = texts[status] ?? message;
      if (status === "ready" && !wasAwaited && !this.#isAwaited()) break;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
    this.#polling = false;
  }
}

// The model picker, and the state of the model on the server.
import { modelStatus } from "../api/client";
import type { Model } from "../api/types";
import { element, option, select } from "../view/dom";
import { GuidePicker } from "./guides";

const POLL_MILLISECONDS = 500;

// Rewriting the same text would have a screen reader say it again.
function setText(node: Node, text: string) {
  if (node.textContent !== text) node.textContent = text;
}

export class ModelPicker {
  readonly status = element("span", { class: "lacuna-model", role: "status" });
  readonly menu = select(
    "Model",
    { title: "Model. Start Lacuna with --allow-model to offer others.", onchange: () => this.describe() },
    ...this.models.map(({ name }) => option(name, name)),
  );
  readonly guide: GuidePicker;
  private isPolling = false;
  private isAwaited = () => false;

  // `onModel` is given what is known of the picked model, whenever that may have changed.
  constructor(
    private models: Model[],
    guides: string[],
    private hardware: string,
    private onModel: (model: Model) => void,
  ) {
    this.guide = new GuidePicker(guides, () => this.describe());
    this.describe();
  }

  // Reports the model's state until it is ready and `isAwaited()` is false.
  async watch(isAwaited = () => false) {
    this.isAwaited = isAwaited;
    if (this.isPolling) return;
    this.isPolling = true;
    for (;;) {
      // Asked first, since a status from before the wait ended may be the previous model's.
      const wasAwaited = this.isAwaited();
      const { status, message, progress, model, guide, ...traits } = await modelStatus();
      this.guide.show(guide);
      if (status === "ready") {
        this.models = this.models.map((known) => (known.name === model ? { name: model, ...traits } : known));
        this.describe();
      }
      const done = progress == null ? "…" : `: ${Math.floor(progress * 100)}%.`;
      const loading = `${message}${done} You can already paste and mask.`;
      this.status.dataset.status = status;
      setText(this.status, { ready: `Ready on ${this.hardware}`, loading, failed: message }[status]);
      if (status === "ready" && !wasAwaited && !this.isAwaited() && !this.guide.isOnItsWay) break;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
    this.isPolling = false;
  }

  private describe() {
    for (const [index, model] of this.models.entries()) {
      const entry = this.menu.options[index];
      const caveat = model.run_with_real_weights ? "" : " (not run with real weights)";
      if (entry) setText(entry, (model.name.split("/").at(-1) || model.name) + caveat);
      const follows_instructions = model.follows_instructions || this.guide.followsInstructions;
      if (entry?.selected) this.onModel({ ...model, follows_instructions });
    }
    this.guide.show();
  }
}

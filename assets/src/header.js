// The title, and the state of the model beside it.
import { modelStatus } from "./client.js";
import { element } from "./dom.js";

const POLL_MILLISECONDS = 500;

export class Header {
  #polling = false;

  constructor(modelLabel) {
    this.modelLabel = modelLabel;
    this.model = element("span", { class: "lacuna-model", role: "status" });
    const tagline = element("span", { class: "lacuna-tagline" }, "Mask it, and watch it fill.");
    this.dom = element("header", { class: "lacuna-header" }, element("h1", {}, "Lacuna"), tagline, this.model);
  }

  async watchUntilReady() {
    if (this.#polling) return;
    this.#polling = true;
    for (;;) {
      const { status, message, progress } = await modelStatus();
      const percent = progress == null ? "…" : `: ${Math.floor(progress * 100)}%`;
      const texts = { ready: this.modelLabel, loading: `${message}${percent} You can already paste and mask.` };
      this.model.dataset.status = status;
      this.model.textContent = texts[status] ?? message;
      if (status === "ready") break;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
    this.#polling = false;
  }
}

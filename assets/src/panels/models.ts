// The model picker, and the state of the model on the server.
import { modelStatus } from "../api/client";
import type { Model, Schemas } from "../api/types";
import { inPageTerms, shortName } from "../state/wording";
import { element, option, row, select, setText } from "../view/dom";
import { labelled } from "../view/fields";
import { Fold } from "./folds";
import { GuidePicker } from "./guides";

const POLL_MILLISECONDS = 500;
const QUIET_POLL_MILLISECONDS = 2000;

export class ModelPicker {
  readonly status = element("span", { class: "lacuna-model", role: "status" });
  readonly notes = element("div", { class: "lacuna-note lacuna-placement", role: "status", hidden: "" });
  readonly menu = select(
    "Model",
    { onchange: () => this.describe() },
    ...this.models.map(({ name }) => option(name, name)),
  );
  readonly guide: GuidePicker;
  readonly fold: Fold;
  private known?: Schemas["Status"];
  private timer?: number;
  private polls = 0;

  // `onModel` is given what is known of the picked model, whenever that may have changed.
  constructor(
    private models: Model[],
    guides: string[],
    private onModel: (model: Model) => void,
    private isAwaited: () => boolean,
  ) {
    this.guide = new GuidePicker(guides, () => this.describe());
    const guide = guides.length
      ? labelled("Guide", this.guide.menu, "It checks the denoiser's guesses, and ranks.")
      : "";
    const pickers = row(labelled("Model", this.menu, "The denoiser."), guide);
    this.fold = new Fold("models", "Models", "The denoiser and the guide", pickers);
    this.describe();
  }

  // Whether the picked models are the loaded ones.
  get isReady() {
    return this.known?.status === "ready" && this.known.model === this.menu.value && this.guide.isReady;
  }

  // Asks now, and from then on, since the server can stop or load another model at any time.
  async watch() {
    clearTimeout(this.timer);
    const poll = ++this.polls;
    const known = await modelStatus();
    if (poll !== this.polls) return;
    const { status, model, guide, follows_instructions, run_with_real_weights } = (this.known = known);
    const traits = { name: model, follows_instructions, run_with_real_weights };
    if (status === "ready") this.models = this.models.map((other) => (other.name === model ? traits : other));
    this.guide.show(guide ?? null);
    this.describe();
    const isQuiet = status === "ready" && !this.isAwaited() && !this.guide.isOnItsWay;
    this.timer = setTimeout(() => this.watch(), isQuiet ? QUIET_POLL_MILLISECONDS : POLL_MILLISECONDS);
  }

  private describe() {
    for (const [index, model] of this.models.entries()) {
      const entry = this.menu.options[index];
      if (entry)
        setText(entry, shortName(model.name) + (model.run_with_real_weights ? "" : " (not run with real weights)"));
      const follows_instructions = model.follows_instructions || this.guide.followsInstructions;
      if (entry?.selected) this.onModel({ ...model, follows_instructions });
    }
    this.guide.show();
    if (!this.known) return;
    const { status, message, progress, model, hardware, note, guide } = this.known;
    setText(this.notes, [note, guide?.note].filter(Boolean).join(" "));
    this.notes.hidden = !this.notes.textContent;
    const isOther = model && model !== this.menu.value && status !== "loading";
    const done = progress == null ? "…" : `: ${Math.floor(progress * 100)}%.`;
    const texts = {
      ready: hardware ? `Ready on ${hardware}` : "Ready",
      loading: `${message}${done} You can already paste and mask.`,
      failed: inPageTerms(message),
    };
    this.status.dataset.status = isOther ? "unloaded" : status;
    setText(
      this.status,
      isOther ? `${shortName(this.menu.value)} is not loaded; the next run loads it.` : texts[status],
    );
  }
}

// The model picker, and the state of the model on the server.
import { loadModel, modelStatus } from "../api/client";
import type { Model, Offers, ServerStatus } from "../api/types";
import { isEqual } from "../state/merge";
import type { Preferences } from "../state/preferences";
import { inPageTerms, shortName } from "../state/wording";
import { button, element, option, row, select, setText } from "../view/dom";
import { labelled } from "../view/fields";
import { Fold } from "./folds";
import { GuidePicker } from "./guides";

const POLL_MILLISECONDS = 500;
const QUIET_POLL_MILLISECONDS = 2000;

interface Host {
  // It is given what is known of the picked model, whenever that may have changed.
  onModel(model: Model): void;
  // The server or its model was away and is back, or another model is picked: what failed before may work now.
  onChange(): void;
  isAwaited(): boolean;
}

export class ModelPicker {
  readonly status = element("span", { class: "lacuna-model", role: "status" });
  readonly retry = button("Try again", "Download or load the model again", () => this.load(), { hidden: "" });
  readonly notes = element("div", { class: "lacuna-note lacuna-placement", role: "status", hidden: "" });
  readonly menu = select("Model", { onchange: () => this.pick({ model: this.menu.value }) });
  readonly guide: GuidePicker = new GuidePicker(() => this.pick({ guide: this.guide.menu.value }));
  private guideField = labelled("Guide", this.guide.menu, "It ranks, and drafts where there is doubt.");
  readonly fold = new Fold(
    "models",
    "Models",
    "The denoiser and the guide",
    row(labelled("Model", this.menu, "The denoiser."), this.guideField),
  );
  private models: Model[] = [];
  private known?: ServerStatus;
  private timer?: number;
  private polls = 0;

  constructor(
    public offers: Offers,
    private preferences: Preferences,
    private host: Host,
  ) {
    this.offer(offers);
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
    const before = this.known;
    const { status, model, guide, follows_instructions, run_with_real_weights, offers, start } = (this.known = known);
    if (offers && !isEqual(offers, this.offers)) this.offer(offers);
    if (before && start && (before.start !== start || (before.status === "failed" && status !== "failed")))
      this.host.onChange();
    const traits = { name: model, follows_instructions, run_with_real_weights };
    if (status === "ready") this.models = this.models.map((other) => (other.name === model ? traits : other));
    this.guide.show(guide ?? null);
    this.describe();
    const isQuiet = status === "ready" && !this.host.isAwaited() && !this.guide.isOnItsWay;
    this.timer = setTimeout(() => this.watch(), isQuiet ? QUIET_POLL_MILLISECONDS : POLL_MILLISECONDS);
  }

  // A choice that this server does not offer is kept for one that does.
  private offer(offers: Offers) {
    const { model, guide } = this.preferences.chosen;
    [this.offers, this.models] = [offers, offers.models];
    this.menu.replaceChildren(...offers.models.map(({ name }) => option(name, name)));
    if (model && offers.models.some(({ name }) => name === model)) this.menu.value = model;
    this.guide.offer(offers.guides, guide);
    this.guideField.hidden = !offers.guides.length;
  }

  private pick(chosen: { model?: string; guide?: string }) {
    this.preferences.choose(chosen);
    this.describe();
    this.host.onChange();
  }

  // The status tells how it goes, and why if it fails again.
  private async load() {
    this.retry.disabled = true;
    await loadModel(this.menu.value).catch(() => undefined);
    this.retry.disabled = false;
    this.watch();
  }

  private describe() {
    const unusual = [this.menu, this.guide.menu].filter(({ selectedIndex }) => selectedIndex > 0);
    const names = unusual.map(({ value, selectedOptions }) =>
      value === "none" ? selectedOptions[0]?.text.toLowerCase() : shortName(value),
    );
    setText(this.fold.opener, names.length ? `Models: ${names.join(", ")}` : "Models");
    for (const [index, model] of this.models.entries()) {
      const entry = this.menu.options[index];
      if (entry)
        setText(entry, shortName(model.name) + (model.run_with_real_weights ? "" : " (not run with real weights)"));
      const follows_instructions = model.follows_instructions || this.guide.followsInstructions;
      if (entry?.selected) this.host.onModel({ ...model, follows_instructions });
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
    this.retry.hidden = (status !== "failed" && !this.guide.hasFailed) || model !== this.menu.value;
    this.status.dataset.status = isOther ? "unloaded" : status;
    setText(
      this.status,
      isOther ? `${shortName(this.menu.value)} is not loaded; the next run loads it.` : texts[status],
    );
  }
}

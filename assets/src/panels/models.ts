// The model picker, and the state of the model on the server.
import { loadModel, modelStatus } from "../api/client";
import type { Model, Offers, ServerStatus } from "../api/types";
import { isEqual } from "../state/merge";
import type { Preferences } from "../state/preferences";
import { inPageTerms, shortName } from "../state/wording";
import { button, element, option, row, select, setText } from "../view/dom";
import { labelled } from "../view/fields";
import { Fold } from "./folds";
import { GuidePicker, NO_GUIDE } from "./guides";
import { WriterPicker } from "./writers";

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
  private guideField = labelled("Guide", this.guide.menu, "A second model, which checks it and follows instructions.");
  readonly writer: WriterPicker;
  readonly fold: Fold;
  private models: Model[] = [];
  private known?: ServerStatus;
  private timer?: number;
  private polls = 0;

  constructor(
    public offers: Offers,
    private preferences: Preferences,
    private host: Host,
  ) {
    this.writer = new WriterPicker(preferences, () => {
      this.offerGuides();
      this.pick({});
      this.watch();
    });
    const builtIn = row(labelled("Model", this.menu, "The denoiser, which fills a gap first."), this.guideField);
    this.fold = new Fold("models", "Models", "The built-in models, and your own server's", this.writer.dom, builtIn);
    this.offer(offers);
    this.describe();
  }

  // Whether the picked models are the loaded ones.
  get isReady() {
    return this.known?.status === "ready" && this.known.model === this.menu.value && this.guide.isReady;
  }

  // Asks now, and from then on, since the server can stop or load another model at any time.
  async watch(): Promise<void> {
    clearTimeout(this.timer);
    const poll = ++this.polls;
    const known = await modelStatus();
    if (poll !== this.polls) return;
    const before = this.known;
    const { status, model, guide, follows_instructions, run_with_real_weights, offers, start } = (this.known = known);
    if (offers && !isEqual(offers, this.offers)) {
      this.offer(offers);
      // What was said of where text goes was for the choice before.
      this.known = before;
      return this.watch();
    }
    this.writer.show(known.writer);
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
    const { model } = this.preferences.chosen;
    [this.offers, this.models] = [offers, offers.models];
    this.menu.replaceChildren(...offers.models.map(({ name }) => option(name, name)));
    if (model && offers.models.some(({ name }) => name === model)) this.menu.value = model;
    this.writer.offer(offers.writer);
    this.offerGuides();
  }

  private offerGuides() {
    const { guides, writer } = this.offers;
    const usual = this.writer.isChosen && !writer.keeps_guide ? NO_GUIDE : undefined;
    this.guide.offer(guides, this.preferences.chosen.guide ?? usual);
    this.guideField.hidden = !guides.length;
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
    const menus = this.writer.isChosen ? [this.menu] : [this.menu, this.guide.menu];
    const names = menus
      .filter(({ selectedIndex }) => selectedIndex > 0)
      .map(({ value }) => (value === NO_GUIDE ? "no guide" : shortName(value)));
    if (this.writer.model) names.unshift(shortName(this.writer.model));
    setText(this.fold.opener, names.length ? `Models: ${names.join(", ")}` : "Models");
    for (const [index, model] of this.models.entries()) {
      const entry = this.menu.options[index];
      if (entry)
        setText(entry, shortName(model.name) + (model.run_with_real_weights ? "" : " (not run with real weights)"));
      const follows_instructions = model.follows_instructions || this.writer.isChosen || this.guide.followsInstructions;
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
      // What checks an instruction's answer is downloaded when it is first wanted.
      ready:
        progress != null
          ? `${message}${done}`
          : hardware && !hardware.startsWith("cpu")
            ? "Ready, on the graphics card"
            : "Ready",
      loading: `${message}${done} You can already paste and mask.`,
      failed: inPageTerms(message),
    };
    this.retry.hidden = (status !== "failed" && !this.guide.hasFailed) || model !== this.menu.value;
    this.status.title = hardware ?? "";
    this.status.dataset.status = isOther ? "unloaded" : status;
    setText(
      this.status,
      isOther ? `${shortName(this.menu.value)} is not loaded; the next run loads it.` : texts[status],
    );
  }
}

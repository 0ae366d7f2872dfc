// The user's own model server: choosing it and one of its models, testing that, and saying where text goes.
import { call, pageHeaders } from "../api/client";
import type { Offers, WriterStatus } from "../api/types";
import type { Preferences } from "../state/preferences";
import { button, element, option, row, select, setText } from "../view/dom";
import { labelled } from "../view/fields";

const HEADER = "Lacuna-Writer";
const NONE = "none";
const OTHER = "other";
const SERVERS = { ollama: "Ollama", "llama.cpp": "llama.cpp", lmstudio: "LM Studio", mercury: "Mercury (hosted)" };
const INVITATION = "Already run a stronger model? Choose its server, and it writes beside the denoiser.";

// From MODEL@SERVER, where a model's name may hold an @ too.
function partsOf(name: string) {
  const at = name.lastIndexOf("@", name.includes("://") ? name.indexOf("://") : name.length);
  return { model: name.slice(0, Math.max(0, at)), server: name.slice(at + 1) };
}

export class WriterPicker {
  readonly banner = element("div", { class: "lacuna-warning lacuna-destination", role: "status", hidden: "" });
  private servers = select("Your server", { onchange: () => this.pickServer() });
  private address = element("input", {
    type: "text",
    "aria-label": "Address",
    placeholder: "http://127.0.0.1:8000",
    spellcheck: "false",
    onchange: () => this.pickServer(),
  });
  private models = select("Your model", { onchange: () => this.pickModel() });
  private tester = button("Test", "Ask the server again for its models, and try yours", () => this.ask());
  private addressField = labelled("Address", this.address, "Then press Enter.");
  private modelField = labelled("Your model", this.models);
  private said = element("p", { class: "lacuna-note lacuna-writer-note", role: "status" });
  readonly dom = element(
    "div",
    { class: "lacuna-writer" },
    row(labelled("Your server", this.servers), this.addressField, this.modelField, this.tester),
    this.said,
  );
  private name = NONE;
  private usual = "";
  private known?: WriterStatus;
  private asking = new AbortController();

  constructor(
    private preferences: Preferences,
    private onChange: () => void,
  ) {
    const named = Object.entries(SERVERS).map(([value, label]) => option(value, label));
    this.servers.append(option(NONE, "None"), ...named, option(OTHER, "Another address"));
  }

  get isChosen() {
    return this.name !== NONE;
  }

  get model() {
    return this.isChosen ? (this.known?.model ?? partsOf(this.name).model) : "";
  }

  // A choice holds only while Lacuna is started as it was then, so that a flag is never overruled by an old click.
  offer({ name }: Offers["writer"]) {
    const { writer, usualWriter = "" } = this.preferences.chosen;
    this.usual = name;
    this.use((usualWriter === name && writer) || name || NONE);
    this.describe();
  }

  show(known?: WriterStatus) {
    if (!known) return;
    this.known = known;
    if (known.problem) {
      this.use(NONE);
      this.describe(known.problem);
      this.onChange();
    }
    const own = partsOf(this.usual).server;
    for (const entry of this.servers.options)
      entry.disabled = !known.may_name && ![NONE, this.menuValue(own)].includes(entry.value);
    this.address.disabled = this.models.disabled = !known.may_name;
    setText(this.banner, known.destination ? `Your text is sent to ${known.destination}, for ${known.model}.` : "");
    this.banner.hidden = !known.destination;
  }

  private use(name: string) {
    [this.name, this.known] = [name, this.known && { ...this.known, model: null }];
    pageHeaders[HEADER] = encodeURIComponent(name);
  }

  private choose(name: string) {
    if (name === this.name) return;
    this.use(name);
    // Whether a guide is wanted follows from this, until the user says otherwise.
    this.preferences.choose({ writer: name, usualWriter: this.usual, guide: undefined });
    this.onChange();
  }

  private menuValue(server: string) {
    return server === NONE || server in SERVERS ? server : server ? OTHER : NONE;
  }

  private describe(problem = "") {
    const { model, server } = partsOf(this.name);
    this.servers.value = this.menuValue(server);
    if (this.servers.value === OTHER) this.address.value = server;
    this.list(model ? [model] : []);
    this.say(problem || (this.isChosen ? "" : INVITATION), Boolean(problem));
  }

  private get server() {
    return this.servers.value === OTHER ? this.address.value.trim() : this.servers.value;
  }

  private list(models: string[]) {
    const { model } = partsOf(this.name);
    const chosen = models.includes(model) ? [] : [option("", "Choose one")];
    this.models.replaceChildren(...chosen, ...models.map((name) => option(name, name)));
    this.models.value = chosen.length ? "" : model;
    this.addressField.hidden = this.servers.value !== OTHER;
    this.modelField.hidden = !models.length;
    this.tester.hidden = this.servers.value === NONE;
  }

  private say(text: string, isError = false) {
    setText(this.said, text);
    this.said.dataset.tone = isError ? "error" : "";
  }

  // Nothing more goes to the server before, and nothing to this one until a model is chosen.
  private pickServer() {
    const isUsual = this.known?.may_name === false && this.servers.value !== NONE;
    this.asking.abort();
    this.choose(isUsual ? this.usual : NONE);
    if (isUsual || this.servers.value === NONE) return this.describe();
    this.list([]);
    this.say("");
    return this.server ? this.ask() : this.address.focus();
  }

  private pickModel() {
    this.choose(this.models.value ? `${this.models.value}@${this.server}` : NONE);
    if (this.isChosen) this.ask();
  }

  private async ask() {
    this.asking.abort();
    const { signal } = (this.asking = new AbortController());
    try {
      this.say(
        this.isChosen ? `Trying ${this.model}… A server may take a minute to load a model.` : "Asking for its models…",
      );
      if (this.known?.may_name !== false) {
        const name = this.isChosen ? this.name : this.server;
        const { models } = await call<{ models: string[] }>("writer/models", { name }, signal);
        this.list([...new Set([...models, partsOf(this.name).model].filter(Boolean))]);
        if (!this.isChosen) return this.say(models.length ? "Now choose one of its models." : "It has no model yet.");
      }
      this.say(await call<string>("writer/test", { name: this.name }, signal));
      this.onChange();
    } catch (error) {
      if (!signal.aborted) this.say((error as Error).message, true);
    }
  }
}

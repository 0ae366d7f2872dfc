// How hard the models try, and in what style. The choices hold for every document, and the button names them.
import type { Defaults } from "../api/types";
import type { Chosen, Preferences } from "../state/preferences";
import { element, option, select, setText } from "../view/dom";
import { labelled } from "../view/fields";
import { Fold } from "./folds";

const STYLES = { "": "As in the file", google: "Google", numpy: "NumPy", sphinx: "Sphinx" };

const number = (min: number, max: number, step: number) => element("input", { type: "number", min, max, step });

export class SettingsBox {
  private quality = select(
    "Quality",
    { onchange: () => this.change("steps", this.quality.value) },
    ...this.defaults.qualities.map(([label, steps]) => option(steps, label)),
    element("option", { value: "", hidden: "" }, "Custom"),
  );
  private fields = {
    steps: number(1, 256, 1),
    temperature: element("input", { type: "text", inputmode: "decimal", placeholder: "automatic" }),
    seed: number(0, Number.MAX_SAFE_INTEGER, 1),
    style: element("select", {}, ...Object.entries(STYLES).map(([name, label]) => option(name, label))),
    strength: number(0.05, 1, 0.05),
  };
  readonly fold: Fold;

  constructor(
    private preferences: Preferences,
    private defaults: Defaults,
    private serverSeed: () => number,
    private onChange: () => void,
  ) {
    const { steps, temperature, seed, style, strength } = this.fields;
    for (const [name, field] of this.entries) {
      field.value = preferences.chosen[name] ?? "";
      field.addEventListener("input", () => this.change(name, field.value));
    }
    this.fold = new Fold(
      "settings",
      "Settings",
      "The quality, the seed and the style",
      labelled("Quality", this.quality, "Better takes longer."),
      labelled("Steps", steps, "The quality, as a number."),
      labelled("Seed", seed, "The same seed gives the same text."),
      labelled("Temperature", temperature, `0 to 2. Automatic is 0 for seed 0, else ${defaults.temperature}.`),
      labelled("Python docstring style", style),
      labelled("Rewrite strength", strength, "The share of words to replace."),
    );
  }

  get chosen(): Chosen {
    const { chosen } = this.preferences;
    return { ...chosen, seed: chosen.seed || `${this.serverSeed()}` };
  }

  update() {
    const { steps, seed, strength, style, temperature } = this.fields;
    const { qualities, steps: usual } = this.defaults;
    [steps.placeholder, seed.placeholder, strength.placeholder] = [
      `${usual}`,
      `${this.serverSeed()}`,
      `${this.defaults.strength}`,
    ];
    const count = Number(steps.value || usual);
    const quality = qualities.find(([, own]) => own === count);
    this.quality.value = quality ? `${count}` : "";
    const changed = [
      count !== usual && (quality?.[0] ?? `${count} steps`),
      seed.value && `seed ${seed.value}`,
      temperature.value.trim() && "temperature",
      style.value && style.selectedOptions[0]?.text,
      strength.value && "strength",
    ].filter(Boolean);
    setText(this.fold.opener, changed.length ? `Settings: ${changed.join(", ")}` : "Settings");
  }

  private get entries() {
    return Object.entries(this.fields) as [keyof SettingsBox["fields"], HTMLInputElement | HTMLSelectElement][];
  }

  private change(name: keyof SettingsBox["fields"], value: string) {
    if (this.fields[name].value !== value) this.fields[name].value = value;
    this.preferences.choose({ [name]: value });
    this.onChange();
  }
}

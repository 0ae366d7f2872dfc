// Opening, downloading and copying. The server decodes and encodes; the file's own bytes stay in the page,
// so that a download has the form that the file came in.
import { invertedEffects, isolateHistory } from "@codemirror/commands";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { ask, post } from "./client.js";
import { download, element } from "./dom.js";

const MOST_BYTES = 9_000_000;

// `{name, content, encoding}`, with the content in Base64. Pasted text has an origin with no name,
// from just before its first accepted edit.
export const setOrigin = StateEffect.define();

export const origin = StateField.define({
  create: () => null,
  update: (before, { effects }) =>
    effects.reduce((value, effect) => (effect.is(setOrigin) ? effect.value : value), before),
});

function base64(bytes) {
  let binary = "";
  for (let start = 0; start < bytes.length; start += 8192)
    binary += String.fromCharCode(...bytes.subarray(start, start + 8192));
  return btoa(binary);
}

const originOfText = ({ doc }) => ({ content: base64(new TextEncoder().encode(doc.toString())), encoding: "utf-8" });

const inPageTerms = (message) => message?.replace("with --encoding", "under Job options, and open it again");

function replacesAll({ changes, startState }) {
  let replaces = false;
  changes.iterChangedRanges((from, to) => (replaces ||= from === 0 && to === startState.doc.length));
  return replaces;
}

export const originState = [
  origin,
  invertedEffects.of(({ effects, startState }) =>
    effects.some((effect) => effect.is(setOrigin)) ? [setOrigin.of(startState.field(origin))] : [],
  ),
  EditorState.transactionExtender.of((transaction) => {
    const known = transaction.startState.field(origin);
    if (transaction.effects.some((effect) => effect.is(setOrigin))) return null;
    if (transaction.isUserEvent("input.accept"))
      return known ? null : { effects: setOrigin.of(originOfText(transaction.startState)) };
    return known && replacesAll(transaction) ? { effects: setOrigin.of(null) } : null;
  }),
];

// One undo brings back what was there.
export function replaceDocument(view, text, file = null) {
  const changes = { from: 0, to: view.state.doc.length, insert: text };
  const annotations = isolateHistory.of("full");
  view.dispatch({ changes, effects: setOrigin.of(file), selection: { anchor: 0 }, annotations, scrollIntoView: true });
}

export class Files {
  // `unnamed()` gives a name for pasted text, and `encoding()` the user's choice, if any.
  constructor(view, say, unnamed, encoding) {
    Object.assign(this, { view, say, unnamed, encoding });
    const onchange = () => this.open(this.input.files[0]).then(() => (this.input.value = ""));
    this.input = element("input", { type: "file", hidden: "", "aria-label": "File to open", onchange });
  }

  acceptDropsOn(node) {
    const hasFile = (event) => event.dataTransfer?.types.includes("Files");
    node.addEventListener("dragover", (event) => hasFile(event) && event.preventDefault());
    const drop = (event) => {
      if (!hasFile(event)) return;
      // CodeMirror would insert the file as UTF-8.
      event.preventDefault();
      event.stopPropagation();
      this.open(event.dataTransfer.files[0]);
    };
    node.addEventListener("drop", drop, { capture: true });
  }

  open(chosen) {
    return this.#reporting(async () => {
      if (!chosen) return;
      if (chosen.size > MOST_BYTES)
        throw new Error(`'${chosen.name}' is too large; open a text of at most about 2 MB.`);
      const file = {
        name: chosen.name,
        content: base64(new Uint8Array(await chosen.arrayBuffer())),
        encoding: this.encoding(),
      };
      const { text, warning } = await ask("open", file);
      const replaced = this.view.state.doc.length ? " Undo brings back your earlier text." : "";
      replaceDocument(this.view, text, file);
      this.say(`${inPageTerms(warning) ?? `Opened ${file.name}.`}${replaced}`);
    });
  }

  download() {
    return this.#reporting(async () => {
      const edited = this.#edited();
      download(await (await post("/page/save", edited)).blob(), edited.name);
      this.say(`Downloaded ${edited.name}.`);
    });
  }

  copy() {
    return this.#reporting(() => this.#copy(this.view.state.doc.toString(), "Copied the text."));
  }

  copyDiff() {
    return this.#reporting(async () => {
      const diff = await ask("diff", this.#edited());
      return diff ? this.#copy(diff, "Copied the diff.") : this.say("There is no diff yet; accept an edit first.");
    });
  }

  #edited() {
    const { state } = this.view;
    return { name: this.unnamed(), ...(state.field(origin) ?? originOfText(state)), text: state.doc.toString() };
  }

  async #copy(text, message) {
    if (!navigator.clipboard) throw new Error("The browser allows copying only on localhost or HTTPS; use Download.");
    await navigator.clipboard.writeText(text);
    this.say(message);
  }

  async #reporting(work) {
    try {
      await work();
    } catch (error) {
      this.say(inPageTerms(error.message), "error");
    }
  }
}

// What Proofread flagged, the kinds of change that it may make, and the user's dictionary.
import { EditorView } from "@codemirror/view";
import type { Kind } from "../api/types";
import { changeDetails, details } from "../state/details";
import { DICTIONARY_KEY, changeWords, storedWords } from "../state/dictionary";
import { dispatchUndoStep } from "../state/editor";
import { chosenOf } from "../state/proposals";
import { type Flag, review, setReview } from "../state/review";
import { type Span, mapAllIntact } from "../state/spans";
import { notify } from "../state/status";
import { counted, messageOf, percent } from "../state/wording";
import { element, group, quiet, row } from "../view/dom";
import { labelled } from "../view/fields";

const MOST_LISTED = 100;

const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{M}'’]{1,200}/gu) ?? [];

export class ProofreadingBox {
  private words = element("textarea", {
    rows: 1,
    spellcheck: "false",
    onchange: () => this.store(() => wordsIn(this.words.value)),
  });
  private kinds: HTMLInputElement[];
  readonly flags = element("ul", { class: "lacuna-flags", "aria-label": "Places to check" });
  private shown?: Flag[];
  readonly options: HTMLElement;

  constructor(
    private view: EditorView,
    kinds: Kind[],
  ) {
    const onchange = () => changeDetails(view, { ignore: kinds.filter((_, at) => !this.kinds[at]?.checked) });
    this.kinds = kinds.map((kind) => element("input", { type: "checkbox", value: kind, onchange }));
    const switches = row(
      "Proofread may change",
      ...this.kinds.map((box) => element("label", {}, box, ` ${box.value}`)),
    );
    const dictionary = labelled("Your dictionary", this.words, "Words that Proofread accepts, in every document.");
    this.options = element("div", { class: "lacuna-proofreading" }, switches, dictionary);
    addEventListener("storage", ({ key }) => key === DICTIONARY_KEY && this.store());
    this.store();
  }

  get dictionary() {
    return wordsIn(this.words.value);
  }

  // Withdraws every edit and flag that is about the spelling of this word.
  addWord(span: Span) {
    const { state } = this.view;
    const wordAt = ({ from, to }: Span) => state.sliceDoc(from, to).toLowerCase();
    const stays = (other: Span & { kind?: Kind | null }) => !isAboutWord(other) || wordAt(other) !== wordAt(span);
    const { proposals, flags } = state.field(review);
    const left = { proposals: proposals.filter((one) => stays(chosenOf(one))), flags: flags.filter(stays) };
    dispatchUndoStep(this.view, { effects: setReview.of(left) });
    const word = state.sliceDoc(span.from, span.to);
    if (this.store((words) => [...words, word])) notify(this.view, `Added “${word}” to your dictionary.`);
  }

  update() {
    for (const box of this.kinds) box.checked = !this.view.state.field(details).ignore.includes(box.value as Kind);
    const { flags } = this.view.state.field(review);
    if (flags === this.shown) return;
    this.shown = flags;
    this.flags.hidden = !flags.length;
    const more = flags.length - MOST_LISTED;
    this.flags.replaceChildren(
      ...flags.slice(0, MOST_LISTED).map((flag) => this.entry(flag)),
      ...(more > 0 ? [element("li", { class: "lacuna-note" }, `and ${counted(more, "more place")}`)] : []),
    );
  }

  private entry(flag: Flag) {
    const { view } = this;
    const { from, to, text, reason, score } = flag;
    const others = () => view.state.field(review).flags.filter((other) => other !== flag);
    const dismiss = () => dispatchUndoStep(view, { effects: setReview.of({ flags: others() }) });
    const use = () => {
      const changes = view.state.changes({ from, to, insert: text });
      dispatchUndoStep(view, { changes, effects: setReview.of({ flags: mapAllIntact(others(), changes) }) });
    };
    const show = () =>
      view.dispatch({ selection: { anchor: from, head: to }, effects: EditorView.scrollIntoView(from) });
    const own = view.state.sliceDoc(from, to).trim();
    return element(
      "li",
      {},
      quiet(own || `line ${view.state.doc.lineAt(from).number}`, "Show it in the text", show),
      element("span", { class: "lacuna-note" }, flag.kind === "name" ? reason : `${reason}, ${percent(score)}`),
      group(
        text.trim() === own ? "" : quiet(text.trim() ? `Use “${text.trim()}”` : "Remove it", "Make this change", use),
        isAboutWord(flag) && wordsIn(own)[0] === own
          ? quiet("Add to dictionary", "Never question this word", () => this.addWord(flag))
          : "",
        quiet("Dismiss", "Leave it as it is", dismiss),
      ),
    );
  }

  private store(change?: (words: string[]) => string[]) {
    try {
      if (change) changeWords(localStorage, change);
      this.words.value = storedWords(localStorage).join(" ");
      return true;
    } catch (error) {
      const problem = `Your dictionary cannot be kept in this browser (${messageOf(error)}).`;
      if (change) notify(this.view, problem, "error");
      this.words.placeholder = problem;
      return false;
    }
  }
}

const isAboutWord = ({ kind }: { kind?: Kind | null }) => kind === "spelling" || kind === "name";

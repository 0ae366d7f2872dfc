// The buttons and the score of the current edit. In a wide window it stands in the margin, level with the edit,
// and in a narrow one under the text, so that it never covers a word.
import type { EditorView } from "@codemirror/view";
import { currentProposal, neighbouringProposal, pointAt, pointed } from "../state/current";
import { type Look, looks, toggleLook } from "../state/looks";
import { type Proposal, chosenOf, isHeld, isInDoubt, isUnsure, removedBy } from "../state/proposals";
import { accept, nextAlternative, reject, runOf, shownProposals } from "../state/review";
import type { Runner } from "../state/runner";
import type { Span } from "../state/spans";
import { authorship, probability } from "../state/wording";
import { REPEATS } from "../view/clicks";
import { button, element, setText, setWithCode } from "../view/dom";
import { oldNodes } from "../view/draft";
import { isOnScreen, revealing } from "../view/reveal";
import { type ShortcutActions, keysOf } from "./shortcuts";

const EDGE_PIXELS = 8;
// Of a longer edit, the card quotes only from the first change to the last.
const SHORT_CHARACTERS = 80;

export class ReviewCard {
  private retry = this.control("↻", "Retry this edit", "retryOne", ({ id }) => this.runner.retry(id));
  private next = this.control("", "Next alternative", "next", ({ id }) => this.showNext(id), REPEATS);
  private controls = element(
    "div",
    { class: "lacuna-controls" },
    this.control("Accept", "Accept this edit", "acceptOne", ({ id }) => this.end(accept, id)),
    this.control("Reject", "Reject this edit", "rejectOne", ({ id }) => this.end(reject, id)),
    this.retry,
    this.next,
  );
  private goThere = button("Go to the edit", "It is out of sight", () => this.reveal(), { class: "lacuna-go" });
  private score = element("div", { class: "lacuna-score" });
  private was = element("div", { class: "lacuna-was" });
  private reason = element("div", { class: "lacuna-reason" });
  private addWord = button("Add to dictionary", "Never change this word", () => this.onWord(chosenOf(this.shown!)), {
    class: "lacuna-quiet",
  });
  private toggles = {
    old: this.toggle("old", "Old text", `Show the old text above the new (${keysOf("old")})`),
    authors: this.toggle("authors", "Who wrote it", `Show each token's model and runners-up (${keysOf("authors")})`),
  };
  readonly dom = element(
    "div",
    { class: "lacuna-card", role: "group", "aria-label": "Review this edit", hidden: "" },
    this.controls,
    this.goThere,
    element("div", { class: "lacuna-about" }, this.score, this.was, this.reason, this.addWord),
    element("div", { class: "lacuna-looks" }, ...Object.values(this.toggles)),
  );
  private shown?: Proposal;

  constructor(
    private view: EditorView,
    private runner: Runner,
    private onWord: (span: Span) => unknown,
  ) {
    view.scrollDOM.addEventListener("scroll", () => this.place());
    this.dom.addEventListener("mouseleave", () => this.place());
  }

  update() {
    const { state } = this.view;
    const [before, proposal] = [this.shown, (this.shown = currentProposal(state))];
    if (!proposal && this.dom.contains(document.activeElement)) this.view.focus();
    this.dom.hidden = !proposal;
    for (const [look, node] of Object.entries(this.toggles))
      node.setAttribute("aria-pressed", `${state.field(looks)[look as Look]}`);
    this.toggles.old.hidden = !shownProposals(state).some((one) => removedBy(chosenOf(one)).length);
    if (proposal && proposal !== before) this.describe(proposal);
    // Under the text it takes room, and may have pushed a result out of sight. The editor is still updating.
    if (proposal && !before && state.field(pointed) === proposal.id) queueMicrotask(() => this.reveal());
    this.place();
  }

  place() {
    if (!this.shown) return;
    this.view.requestMeasure({
      key: this,
      read: (view) => {
        const edit = this.shown && chosenOf(this.shown);
        if (!edit) return undefined;
        const frame = view.dom.getBoundingClientRect();
        const box = view.contentDOM.querySelector(".lacuna-current")?.getBoundingClientRect();
        const top = (box?.top ?? view.documentTop + view.lineBlockAt(edit.from).top) - frame.top - EDGE_PIXELS;
        const lowest = frame.height - this.dom.offsetHeight - EDGE_PIXELS;
        return { top: Math.max(EDGE_PIXELS, Math.min(top, lowest)), isAway: !isOnScreen(view, edit) };
      },
      write: (place) => {
        // Under the pointer it holds still, so that the next click meets the same button.
        if (!place || this.dom.matches(":has(.lacuna-controls:hover)")) return;
        this.dom.style.setProperty("--top", `${place.top}px`);
        this.dom.classList.toggle("lacuna-away", place.isAway);
      },
    });
  }

  private describe(proposal: Proposal) {
    const { state } = this.view;
    const { candidates, choice } = proposal;
    const edit = chosenOf(proposal);
    const { kind, held, passes, score, pieces } = edit;
    const reason = held || edit.reason || "";
    const words = [
      proposal.isSuggestion && "suggestion",
      kind,
      pieces.some(({ isPinned }) => isPinned) && "pinned",
      isUnsure(edit) && "unsure",
      passes ? "passes the checks" : `score ${probability(score)}`,
    ];
    // A score beside a doubt would seem to answer it.
    const doubt = held ? "check this" : "part of a draft in doubt";
    setText(this.score, isHeld(proposal) ? doubt : words.filter(Boolean).join(" · "));
    this.score.title = authorship([edit]) ?? "";
    this.dom.classList.toggle("lacuna-low", isInDoubt(proposal));
    const removed = removedBy(edit);
    const isShort = removed.length && edit.to - edit.from <= SHORT_CHARACTERS;
    const span = isShort ? edit : { from: removed[0]?.from ?? 0, to: removed.at(-1)?.to ?? 0 };
    this.was.replaceChildren(...oldNodes(state, span, removed));
    this.was.hidden = !this.was.textContent.trim();
    setWithCode(this.reason, reason);
    this.reason.hidden = !reason;
    this.addWord.hidden = kind !== "spelling";
    this.retry.hidden = !this.runner.jobNamed(runOf(state, proposal)?.job ?? "")?.is_random;
    const count = `${candidates.length}`;
    setText(this.next, `${`${choice + 1}`.padStart(count.length, "\u2007")}/${count} ›`);
    this.next.hidden = candidates.length < 2;
  }

  private end(how: typeof reject, id: string) {
    const following = neighbouringProposal(this.view.state, 1);
    how(this.view, id);
    if (following && following.id !== id) this.reveal(following.id);
  }

  // An alternative may lie in another place.
  private showNext(id: string) {
    nextAlternative(this.view, id);
    this.reveal(id);
  }

  private reveal(id = this.shown?.id) {
    if (id) this.view.dispatch({ effects: pointAt.of(id) });
    if (this.shown) this.view.dispatch({ effects: revealing(this.view, [chosenOf(this.shown)]) });
  }

  private control(text: string, label: string, key: keyof ShortcutActions, act: (one: Proposal) => unknown, more = {}) {
    const attributes = { "aria-label": label, ...more };
    return button(text, `${label} (${keysOf(key)})`, () => this.shown && act(this.shown), attributes);
  }

  private toggle(look: Look, label: string, title: string) {
    return button(label, title, () => toggleLook(this.view, look), { class: "lacuna-quiet", ...REPEATS });
  }
}

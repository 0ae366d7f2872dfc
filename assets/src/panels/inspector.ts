// The card over a token: its probability, its step and its runners-up.
import type { EditorView } from "@codemirror/view";
import { currentProposal } from "../state/current";
import { looks, toggleLook } from "../state/looks";
import { isRunning, overlay } from "../state/overlay";
import { isMeasured, isSampled, textOf } from "../state/pieces";
import { chosenOf } from "../state/proposals";
import { accept } from "../state/review";
import type { Runner } from "../state/runner";
import { notify } from "../state/status";
import { authorOf, probability } from "../state/wording";
import { button, closest, element } from "../view/dom";
import { revealing } from "../view/reveal";
import { type Token, tokenOf } from "../view/tokens";

const LINGER_MILLISECONDS = 250;
const UNSETTLED = { noise: ", a guess so far", remasked: ", masked again", settled: "" };
const ARROWS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

const code = (text: string) =>
  element("code", {}, text.trim() || `“${text.replaceAll("\n", "↵").replaceAll("\t", "⇥")}”`);

export class Inspector {
  readonly dom = element("div", { class: "lacuna-inspector", role: "dialog", "aria-label": "Token", tabindex: -1 });
  private node?: Element;
  private timer?: number;

  constructor(
    private view: EditorView,
    private runner: Runner,
  ) {
    this.dom.hidden = true;
    view.contentDOM.addEventListener("mousemove", (event) => this.hover(closest(event, this.query)));
    view.contentDOM.addEventListener("mouseleave", () => this.hover(null));
    view.scrollDOM.addEventListener("scroll", () => (this.hasKeyboard ? this.place() : this.close()));
    this.dom.addEventListener("mouseenter", () => clearTimeout(this.timer));
    this.dom.addEventListener("mouseleave", () => this.hover(null));
    this.dom.addEventListener("keydown", (event) => this.onKey(event));
  }

  // From the keyboard: opens on the first token of the current edit or of the frame, and the arrow keys move on.
  open() {
    const { view } = this;
    const proposal = currentProposal(view.state);
    const gap = view.state.field(overlay).frame[0] ?? (proposal && chosenOf(proposal));
    if (!gap) return notify(view, "There is no draft to inspect.");
    if (proposal) toggleLook(view, "authors", true);
    view.dispatch({ effects: revealing(view, [gap]) });
    // Text that was out of sight has no nodes until the editor has scrolled, in the next frame.
    const first = () => this.tokens().find((node) => tokenOf.get(node)?.gap.from === gap.from);
    if (first()) this.moveTo(first());
    else requestAnimationFrame(() => this.moveTo(first()));
  }

  closeIfStale() {
    if (this.node && !(this.node.isConnected && this.node.matches(this.query))) this.close();
  }

  // A draft is plain text until the user asks who wrote it.
  private get query() {
    return this.view.state.field(looks).authors ? ".lacuna-token" : ".lacuna-running .lacuna-token";
  }

  private get hasKeyboard() {
    return this.dom.contains(document.activeElement);
  }

  private moveTo(node?: Element) {
    if (!node) return;
    node.scrollIntoView({ block: "nearest" });
    this.show(node);
    this.dom.focus();
  }

  private close() {
    if (this.hasKeyboard) this.view.focus();
    this.node?.classList.remove("lacuna-inspected");
    this.node = undefined;
    this.dom.hidden = true;
  }

  private tokens() {
    return [...this.view.contentDOM.querySelectorAll(this.query)].filter((node) => node.textContent.trim());
  }

  private hover(node: Element | null) {
    clearTimeout(this.timer);
    if (node && node !== this.node) this.show(node);
    if (!node && this.node && document.activeElement !== this.dom)
      this.timer = setTimeout(() => this.close(), LINGER_MILLISECONDS);
  }

  private onKey(event: KeyboardEvent) {
    const tokens = this.tokens();
    const by = ARROWS[event.key];
    const next = by && tokens[tokens.findIndex((node) => node === this.node) + by];
    if (event.key === "Escape") this.close();
    if (next) this.moveTo(next);
    if (next || event.key === "Escape") event.stopPropagation();
  }

  private show(node: Element) {
    const token = tokenOf.get(node);
    if (!token) return;
    this.node?.classList.remove("lacuna-inspected");
    (this.node = node).classList.add("lacuna-inspected");
    const { piece } = token;
    const when = piece.step == null ? UNSETTLED[piece.state] : `, step ${piece.step}`;
    this.dom.replaceChildren(
      element("p", { role: "status" }, code(piece.text), ` ${isMeasured(piece) ? probability(piece.p) + when : ""}`),
      ...(isSampled(piece) ? [element("div", { class: "lacuna-note lacuna-author" }, authorOf(piece))] : []),
      ...(isRunning(this.view.state) ? [] : [...this.pinButtons(token), ...this.keepButtons(token)]),
    );
    this.dom.hidden = false;
    this.place();
  }

  // It goes with its token, and closes once that is out of sight.
  private place() {
    if (!this.node) return;
    const { left, top, bottom } = [...this.node.getClientRects()].at(-1) ?? this.node.getBoundingClientRect();
    const frame = this.view.scrollDOM.getBoundingClientRect();
    if (bottom < frame.top || top > frame.bottom) return this.close();
    const { offsetWidth, offsetHeight } = this.dom;
    this.dom.style.left = `${Math.max(4, Math.min(left, innerWidth - offsetWidth - 4))}px`;
    this.dom.style.top = `${bottom + offsetHeight < innerHeight ? bottom + 2 : Math.max(4, top - offsetHeight - 2)}px`;
  }

  private pinButtons({ gap, piece, index, proposalId }: Token) {
    return (piece.runners_up ?? []).map(({ text, p }) => {
      const pin = () => {
        this.close();
        this.runner.pin(gap, index, text, proposalId);
      };
      const node = button("", "Use this, and write the rest again", pin, { class: "lacuna-runner-up" });
      node.append(code(text), element("span", {}, probability(p)));
      return node;
    });
  }

  private keepButtons({ gap, index, proposalId }: Token) {
    if (proposalId === undefined) return [];
    const masking = (label: string, first: number, end?: number) => {
      const masked = textOf(gap.pieces.slice(first, end));
      const from = gap.from + textOf(gap.pieces.slice(0, first)).length + masked.length - masked.trimStart().length;
      const keep = () => {
        this.close();
        accept(this.view, proposalId, { from, to: from + masked.trim().length });
        notify(this.view, "Kept that part, and masked the rest. Fill writes it again.");
      };
      return masked.trim() ? [button(label, "Accept this part, and mask the rest again", keep)] : [];
    };
    return [...masking("Keep up to here", index + 1), ...masking("Keep from here on", 0, index)];
  }
}

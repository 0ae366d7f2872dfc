// The card over a token: its probability, its step and its runners-up.
import type { EditorView } from "@codemirror/view";
import { isRunning } from "../state/overlay";
import { isSampled, textOf } from "../state/pieces";
import { accept } from "../state/review";
import type { Runner } from "../state/runner";
import { notify } from "../state/status";
import { authorOf, probability } from "../state/wording";
import { button, closest, element } from "../view/dom";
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
    view.contentDOM.addEventListener("mousemove", (event) => this.hover(closest(event, ".lacuna-token")));
    view.contentDOM.addEventListener("mouseleave", () => this.hover(null));
    view.scrollDOM.addEventListener("scroll", () => this.close());
    this.dom.addEventListener("mouseenter", () => clearTimeout(this.timer));
    this.dom.addEventListener("mouseleave", () => this.hover(null));
    this.dom.addEventListener("keydown", (event) => this.onKey(event));
  }

  // From the keyboard: opens on the first token, and the arrow keys move on.
  open(node = this.tokens()[0]) {
    if (!node) return;
    this.show(node);
    this.dom.focus();
  }

  closeIfStale() {
    if (this.node && !this.node.isConnected) this.close();
  }

  private close() {
    if (this.dom.contains(document.activeElement)) this.view.focus();
    this.node?.classList.remove("lacuna-inspected");
    this.node = undefined;
    this.dom.hidden = true;
  }

  private tokens() {
    return [...this.view.contentDOM.querySelectorAll(".lacuna-token")].filter((node) => node.textContent.trim());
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
    if (next) this.open(next);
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
      element("p", { role: "status" }, code(piece.text), ` ${isSampled(piece) ? probability(piece.p) + when : ""}`),
      ...(isSampled(piece) ? [element("div", { class: "lacuna-note lacuna-author" }, authorOf(piece))] : []),
      ...(isRunning(this.view.state) ? [] : [...this.pinButtons(token), ...this.keepButtons(token)]),
    );
    this.dom.hidden = false;
    const { left, top, bottom } = [...node.getClientRects()].at(-1) ?? node.getBoundingClientRect();
    const { offsetWidth, offsetHeight } = this.dom;
    this.dom.style.left = `${Math.max(4, Math.min(left, innerWidth - offsetWidth - 4))}px`;
    this.dom.style.top = `${bottom + offsetHeight < innerHeight ? bottom + 2 : top - offsetHeight - 2}px`;
  }

  private pinButtons({ gap, piece, index, proposalId }: Token) {
    return (piece.runners_up ?? []).map(({ text, p }) => {
      const pin = () => {
        this.close();
        this.runner.pin(gap, index, text, proposalId);
      };
      const node = button("", "Pin this token and redraw the rest", pin, { class: "lacuna-runner-up" });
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

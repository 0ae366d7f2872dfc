// The card over a token: its probability, its step and its runners-up.
import { button, element } from "./dom.js";
import { acceptMasking } from "./overlay.js";
import { tokenOf } from "./pieces.js";
import { isDrawn, redrawn, textOf } from "./take.js";

const LINGER_MILLISECONDS = 250;

const percent = (p) => `${p < 0.01 ? "<1" : Math.round(p * 100)}%`;
const visible = (text) => text.trim() || `“${text.replaceAll("\n", "↵").replaceAll("\t", "⇥")}”`;

export class Inspector {
  #node = null;
  #timer;

  constructor(view, runner, say) {
    Object.assign(this, { view, runner, say });
    this.dom = element("div", {
      class: "lacuna-inspector",
      role: "dialog",
      "aria-label": "Token",
      tabindex: -1,
      hidden: "",
    });
    view.contentDOM.addEventListener("mousemove", ({ target }) => this.#hover(target.closest?.(".lacuna-token")));
    view.contentDOM.addEventListener("mouseleave", () => this.#hover(null));
    view.scrollDOM.addEventListener("scroll", () => this.close());
    this.dom.addEventListener("mouseenter", () => clearTimeout(this.#timer));
    this.dom.addEventListener("mouseleave", () => this.#hover(null));
    this.dom.addEventListener("keydown", (event) => this.#onKey(event));
  }

  // From the keyboard: opens on the first token, and the arrow keys move on.
  open() {
    const [first] = this.#tokens();
    if (!first) return;
    this.#show(first);
    this.dom.focus();
  }

  close() {
    if (this.dom.contains(document.activeElement)) this.view.focus();
    this.#node?.classList.remove("lacuna-inspected");
    this.#node = null;
    this.dom.hidden = true;
  }

  closeIfStale() {
    if (this.#node && !this.#node.isConnected) this.close();
  }

  #tokens() {
    return [...this.view.contentDOM.querySelectorAll(".lacuna-token")].filter((node) => node.textContent.trim());
  }

  #hover(node) {
    clearTimeout(this.#timer);
    if (node && node !== this.#node) this.#show(node);
    if (!node && this.#node && document.activeElement !== this.dom) {
      this.#timer = setTimeout(() => this.close(), LINGER_MILLISECONDS);
    }
  }

  #onKey(event) {
    const tokens = this.#tokens();
    const next = tokens[tokens.indexOf(this.#node) + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? NaN)];
    if (event.key === "Escape") this.close();
    if (next) {
      this.#show(next);
      this.dom.focus();
    }
    if (next || event.key === "Escape") event.stopPropagation();
  }

  #show(node) {
    const token = tokenOf.get(node);
    if (!token) return;
    this.#node?.classList.remove("lacuna-inspected");
    (this.#node = node).classList.add("lacuna-inspected");
    const piece = token.gap.pieces[token.index];
    const when =
      piece.step === undefined
        ? { noise: "a guess so far", remasked: "masked again" }[piece.state]
        : `step ${piece.step}`;
    const facts = isDrawn(piece) ? [percent(piece.p), when].filter(Boolean).join(", ") : "";
    this.dom.replaceChildren(
      element("p", { role: "status" }, element("code", {}, visible(piece.text)), ` ${facts}`),
      ...(this.runner.running ? [] : [...this.#runnersUp(token, piece), ...this.#keepers(token)]),
    );
    this.dom.hidden = false;
    const { left, top, bottom } = [...node.getClientRects()].at(-1);
    const { offsetWidth, offsetHeight } = this.dom;
    this.dom.style.left = `${Math.max(4, Math.min(left, innerWidth - offsetWidth - 4))}px`;
    this.dom.style.top = `${bottom + offsetHeight < innerHeight ? bottom + 2 : top - offsetHeight - 2}px`;
  }

  #runnersUp({ gap, index }, piece) {
    return (piece.runners_up ?? []).map(({ text, p }) => {
      const pin = () => {
        const template = gap.pieces.map((other, at) => (at === index ? text : redrawn(other)));
        this.close();
        this.runner.refill([{ from: gap.from, to: gap.to, template }]);
      };
      const label = [element("code", {}, visible(text)), element("span", {}, percent(p))];
      const node = button("", "Pin this token and redraw the rest", pin, { class: "lacuna-runner-up" });
      node.append(...label);
      return node;
    });
  }

  #keepers({ gap, index, id }) {
    if (id === undefined) return [];
    const keeper = (label, first, end) => {
      const masked = textOf(gap.pieces.slice(first, end));
      const start = textOf(gap.pieces.slice(0, first)).length + masked.length - masked.trimStart().length;
      const keep = () => {
        this.close();
        acceptMasking(this.view, id, start, start + masked.trim().length);
        this.say("Kept that part, and masked the rest. Fill writes it again.");
      };
      return masked.trim() ? [button(label, "Accept this part, and mask the rest again", keep)] : [];
    };
    return [...keeper("Keep up to here", index + 1), ...keeper("Keep from here on", 0, index)];
  }
}

// The strip under the text. Each of its buttons unfolds a panel above it.
import { button, element } from "../view/dom";

export class Fold {
  readonly panel: HTMLElement;
  readonly opener: HTMLButtonElement;

  constructor(name: string, label: string, title: string, ...children: Node[]) {
    const id = `lacuna-${name}`;
    this.panel = element("section", { id, class: `lacuna-fold ${id}`, "aria-label": label }, ...children);
    const attributes = { class: `lacuna-quiet ${id}-opener`, "aria-controls": id };
    this.opener = button(label, title, () => this.toggle(), attributes);
    this.toggle(false);
  }

  get isOpen() {
    return !this.panel.hidden;
  }

  toggle(isOpen = !this.isOpen) {
    this.panel.hidden = !isOpen;
    this.opener.setAttribute("aria-expanded", `${isOpen}`);
    this.panel.dispatchEvent(new Event("fold", { bubbles: true }));
  }
}

// What opens over the page: menus and dialogs.
import { button, closest, element } from "./dom";

const EDGE = 4;

// Its items are ordinary buttons, next in the tab order.
export function menu(label: string, title: string, ...items: Node[]) {
  const list = element("div", { class: "lacuna-menu", popover: "auto" }, ...items);
  const opener = button(label, title, () => {}, { class: "lacuna-opens", "aria-label": label || title });
  opener.popoverTargetElement = list;
  list.addEventListener("click", (event) => closest(event, "button") && list.hidePopover(), { capture: true });
  list.addEventListener("beforetoggle", () => {
    const { left, right, top, bottom } = opener.getBoundingClientRect();
    const [opensLeft, opensUp] = [left > innerWidth / 2, top > innerHeight / 2];
    const across = (x: number) => `${Math.max(EDGE, x)}px`;
    list.style.inset = [
      opensUp ? "auto" : `${bottom + EDGE}px`,
      opensLeft ? across(document.documentElement.clientWidth - right) : "auto",
      opensUp ? `${innerHeight - top + EDGE}px` : "auto",
      opensLeft ? "auto" : across(left),
    ].join(" ");
    list.style.maxHeight = `${(opensUp ? top : innerHeight - bottom) - 2 * EDGE}px`;
  });
  return element("span", { class: "lacuna-has-menu" }, opener, list);
}

export const menuHeading = (text: string) => element("span", { class: "lacuna-note" }, text);

export function dialog(title: string, ...children: Node[]) {
  const node = element("dialog", { class: "lacuna-sheet", "aria-label": title });
  const close = button("Close", "Close (Esc)", () => node.close());
  node.append(element("header", {}, element("h2", {}, title), close), ...children);
  return node;
}

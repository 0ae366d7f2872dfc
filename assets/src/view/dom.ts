// Children are nodes or plain text, so nothing from a document is ever parsed as markup.
type Attributes = Record<string, string | number | EventListener>;
type Child = Node | string;
export type Action = () => unknown;

function populate<T extends Element>(node: T, attributes: Attributes, children: Child[]) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.replace(/^on/, ""), value);
    else node.setAttribute(name, String(value));
  }
  node.append(...children);
  return node;
}

export const element = <T extends keyof HTMLElementTagNameMap>(tag: T, attributes: Attributes, ...children: Child[]) =>
  populate(document.createElement(tag), attributes, children);

export const svg = <T extends keyof SVGElementTagNameMap>(tag: T, attributes: Attributes, ...children: Child[]) =>
  populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Leaves the focus and the selection in the editor.
export function button(label: string, title: string, action: Action, attributes: Attributes = {}) {
  const onmousedown = (event: Event) => event.preventDefault();
  return element("button", { type: "button", title, onclick: () => action(), onmousedown, ...attributes }, label);
}

export const iconButton = (icon: string, title: string, action: Action, attributes: Attributes = {}) =>
  button(icon, title, action, { "aria-label": title, ...attributes });

export const select = (label: string, attributes: Attributes, ...options: Child[]) =>
  element("select", { "aria-label": label, ...attributes }, ...options);

export const option = (value: string | number, label: string) => element("option", { value }, label);
export const row = (...children: Child[]) => element("div", { class: "lacuna-row" }, ...children);
export const group = (...children: Child[]) => element("div", { class: "lacuna-group" }, ...children);
export const closest = ({ target }: Event, query: string) => (target instanceof Element ? target.closest(query) : null);

export function consume(event: Event) {
  event.preventDefault();
  event.stopPropagation();
}

export function download(blob: Blob, name: string) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Rewriting the same text would have a screen reader say it again.
export function setText(node: Node, text: string) {
  if (node.textContent !== text) node.textContent = text;
}

export const quiet = (label: string, title: string, action: Action) =>
  button(label, title, action, { class: "lacuna-quiet" });

// The server's sentences have code in backticks.
export function setWithCode(node: HTMLElement, text: string) {
  if (node.dataset.text === text) return;
  node.dataset.text = text;
  node.replaceChildren(...text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part)));
}

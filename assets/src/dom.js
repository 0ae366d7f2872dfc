// Children are nodes or plain text, so nothing from a document is ever parsed as markup.
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

// Leaves the focus and the selection in the editor.
export function button(label, title, action, attributes = {}) {
  const keepFocus = (event) => event.preventDefault();
  return element("button", { type: "button", title, onclick: action, onmousedown: keepFocus, ...attributes }, label);
}

export const group = (...children) => element("div", { class: "lacuna-group" }, ...children);
export const option = (value, label) => element("option", { value }, label);
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function download(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

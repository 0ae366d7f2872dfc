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

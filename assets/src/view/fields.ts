// Fields that show and change one of a document's details.
import { type TextDetail, changeDetails, details } from "../state/details";
import type { Editor } from "../state/editor";
import { element } from "./dom";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

// Gives the function that brings the field up to date.
export function bind(editor: Editor, field: Field, name: TextDetail) {
  field.addEventListener("input", () => changeDetails(editor, { [name]: field.value }));
  return () => {
    const value = editor.state.field(details)[name];
    if (field.value !== value) field.value = value;
  };
}

export const labelled = (label: string, field: Field, help = "") =>
  element("label", { class: "lacuna-field" }, element("span", {}, label, " ", element("small", {}, help)), field);

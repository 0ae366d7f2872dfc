// The box for an instruction. With a model that cannot follow one, it is a hint, and says so.
import type { Model } from "../api/types";
import { type Action, consume, element } from "../view/dom";
import { keysOf } from "./shortcuts";

// `onKey` has the action for Enter and for Escape.
export function instructionBox(onKey: Record<string, Action>) {
  const label = element("label", { for: "lacuna-instruction" });
  const note = element("span", { class: "lacuna-note", id: "lacuna-instruction-note" });
  const input = element("input", {
    type: "text",
    id: "lacuna-instruction",
    maxlength: 2000,
    autocomplete: "off",
    title: `Enter fills the gaps or, with none, rewrites the selection (${keysOf("instruct")})`,
    "aria-describedby": note.id,
  });
  input.addEventListener("keydown", (event) => {
    const action = onKey[event.key];
    if (!action || event.isComposing || event.ctrlKey || event.metaKey) return;
    consume(event);
    action();
  });

  function describeFor({ follows_instructions }: Model) {
    label.textContent = follows_instructions ? "Instruction" : "Hint";
    input.placeholder = follows_instructions
      ? "Select text and say how to change it: fix the grammar, make it shorter, add type hints"
      : "Words to steer a fill. They never reach your text.";
    note.textContent = follows_instructions
      ? ""
      : "This model cannot follow instructions. A guide can, as can Qwen3-diffusion, Dream and LLaDA.";
  }

  return { dom: element("div", { class: "lacuna-row lacuna-instruction" }, label, input, note), input, describeFor };
}

// The box for an instruction. With a model that cannot follow one, it is a hint, and says so.
import type { EditorView } from "@codemirror/view";
import type { Model } from "../api/types";
import { gapsOf } from "../state/gaps";
import type { Runner } from "../state/runner";
import { consume, element, setText } from "../view/dom";
import { bind } from "../view/fields";
import { keysOf } from "./shortcuts";

export function instructionBox(view: EditorView, runner: Runner) {
  const label = element("label", { for: "lacuna-instruction" });
  const input = element("input", { type: "text", id: "lacuna-instruction", maxlength: 2000, autocomplete: "off" });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    consume(event);
    const [isTold, hasGaps] = [input.value.trim(), gapsOf(view.state).length];
    if (!isTold && !hasGaps) return;
    view.focus();
    runner.start(isTold && (!hasGaps || !view.state.selection.main.empty) ? "rewrite" : "fill");
  });

  function describeFor({ follows_instructions }: Model) {
    setText(label, follows_instructions ? "Instruction" : "Hint");
    input.placeholder = follows_instructions
      ? "Say how to change the selection: make it shorter, add type hints"
      : "Words to steer a fill. This model cannot follow instructions; a guide can.";
  }

  input.title = `Enter rewrites the selection as told or, with none, fills the gaps (${keysOf("instruct")})`;
  return {
    dom: element("div", { class: "lacuna-row lacuna-instruction" }, label, input),
    update: bind(view, input, "instruction"),
    focus: () => (input.focus(), input.select()),
    describeFor,
  };
}

// The boxes for an instruction, and for a further one under a draft.
// With a model that cannot follow one, it is a hint, and says so.
import type { EditorView } from "@codemirror/view";
import type { Model } from "../api/types";
import { gapsOf } from "../state/gaps";
import { isRunning } from "../state/overlay";
import { proposalsOf } from "../state/review";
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

  let isFollowed = false;
  const further = element("input", { type: "text", id: "lacuna-further", maxlength: 2000, autocomplete: "off" });
  const refining = [element("label", { for: "lacuna-further" }, "Refine"), further];
  further.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    consume(event);
    const told = further.value.trim();
    view.focus();
    runner.refine(told, isFollowed && Boolean(told));
  });

  const updateInput = bind(view, input, "instruction");
  let proposals = proposalsOf(view.state);
  function update() {
    updateInput();
    // The words stay until a new draft has come of them.
    const before = new Set(proposals.map(({ id }) => id));
    proposals = proposalsOf(view.state);
    if (proposals.some(({ id }) => !before.has(id)) && document.activeElement !== further) further.value = "";
    for (const node of refining) node.hidden = isRunning(view.state) || !runner.mayRefine;
  }

  function describeFor({ follows_instructions }: Model) {
    isFollowed = Boolean(follows_instructions);
    further.placeholder = `${isFollowed ? "Say what else to change" : "A further hint"}, or press Enter for another draft`;
    setText(label, follows_instructions ? "Instruction" : "Hint");
    input.placeholder = follows_instructions
      ? "Say how to change the selection: make it shorter, add type hints"
      : "Words to steer a fill. This model cannot follow instructions; a guide can.";
  }

  input.title = `Enter rewrites the selection as told or, with none, fills the gaps (${keysOf("instruct")})`;
  return {
    dom: element("div", { class: "lacuna-row lacuna-instruction" }, label, input, ...refining),
    update,
    focus: () => (input.focus(), input.select()),
    describeFor,
  };
}

// The box for an instruction and, under a draft, the instructions so far and the box for a further one.
// With a model that cannot follow one, it is a hint, and says so.
import type { EditorView } from "@codemirror/view";
import type { Model } from "../api/types";
import { changeDetails } from "../state/details";
import { gapsOf } from "../state/gaps";
import { isEqual } from "../state/merge";
import { isRunning } from "../state/overlay";
import type { Runner } from "../state/runner";
import { consume, element, iconButton, setText } from "../view/dom";
import { bind } from "../view/fields";
import { keysOf } from "./shortcuts";

function box(id: string, onEnter: (words: string) => unknown) {
  const input = element("input", { type: "text", id, maxlength: 2000, autocomplete: "off" });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    consume(event);
    onEnter(input.value.trim());
  });
  return { input, label: element("label", { for: id }) };
}

export function instructionBox(view: EditorView, runner: Runner) {
  let [isFollowed, latest] = [false, ""];
  const first = box("lacuna-instruction", (words) => {
    const hasGaps = gapsOf(view.state).length;
    if (!words && !hasGaps) return;
    view.focus();
    runner.start(words && (!hasGaps || !view.state.selection.main.empty) ? "rewrite" : "fill");
  });
  const further = box("lacuna-further", (words) => (view.focus(), runner.refine(words, isFollowed && Boolean(words))));
  const refreshers = [bind(view, first.input, "instruction"), bind(view, further.input, "further")];
  further.label.append("Refine");
  first.input.title = `Enter rewrites the selection or, with none, fills the gaps. ↑ brings back your last instruction. (${keysOf("instruct")})`;
  first.input.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowUp" || first.input.value) return;
    consume(event);
    changeDetails(view, { instruction: latest });
  });

  const list = element("ol", { class: "lacuna-asked", "aria-label": "Your instructions so far" });
  let listed: unknown;
  function entry(words: string, at: number) {
    const takeBack = iconButton("✕", `Take back “${words}”`, () => (view.focus(), runner.takeBack(at)));
    takeBack.disabled = isRunning(view.state);
    return element("li", { title: words }, element("span", {}, words), takeBack);
  }

  function update() {
    for (const refresh of refreshers) refresh();
    const { instructions } = runner;
    const now = [instructions, isRunning(view.state)];
    if (!isEqual(now, listed)) list.replaceChildren(...instructions.map(entry));
    listed = now;
    latest = instructions[0] ?? latest;
    list.hidden = !instructions.length;
    further.label.hidden = further.input.hidden = !runner.mayRefine;
    further.input.disabled = isRunning(view.state);
    const usual = isFollowed
      ? "Say how to change the selection: make it shorter, add type hints"
      : "Words to steer a fill. This model cannot follow instructions; a guide can.";
    first.input.placeholder = runner.mayRefine ? "Start something new" : usual;
  }

  function describeFor({ follows_instructions }: Model) {
    isFollowed = Boolean(follows_instructions);
    further.input.placeholder = `${isFollowed ? "Say what else to change" : "A further hint"}, or press Enter for another draft`;
    setText(first.label, isFollowed ? "Instruction" : "Hint");
    update();
  }

  const boxes = element("div", { class: "lacuna-row" }, further.label, further.input, first.label, first.input);
  return {
    dom: element("div", { class: "lacuna-instruction" }, list, boxes),
    update,
    focus: () => (first.input.focus(), first.input.select()),
    describeFor,
  };
}

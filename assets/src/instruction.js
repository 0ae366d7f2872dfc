// The box for an instruction. With a model that cannot follow one, it is a hint, and says so.
import { element } from "./dom.js";
import { keysOf } from "./shortcuts.js";

export class InstructionBox {
  // `submit` runs on Enter, and `leave` on Escape.
  constructor(submit, leave) {
    const onkeydown = (event) => {
      const action = { Enter: submit, Escape: leave }[event.key];
      if (!action || event.isComposing || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    };
    this.input = element("input", {
      type: "text",
      id: "lacuna-instruction",
      maxlength: 2000,
      autocomplete: "off",
      title: `Enter fills the gaps or, with none, rewrites the selection (${keysOf("instruct")})`,
      "aria-describedby": "lacuna-instruction-note",
      onkeydown,
    });
    this.label = element("label", { for: "lacuna-instruction" });
    this.note = element("span", { class: "lacuna-note", id: "lacuna-instruction-note" });
    this.dom = element("div", { class: "lacuna-row lacuna-instruction" }, this.label, this.input, this.note);
  }

  get value() {
    return this.input.value.trim() || undefined;
  }

  suit(followsInstructions) {
    this.label.textContent = followsInstructions ? "Instruction" : "Hint";
    this.input.placeholder = followsInstructions
      ? "Select text and say how to change it: fix the grammar, translate to French, add type hints"
      : "Words to steer a fill. They never reach your text.";
    this.note.textContent = followsInstructions
      ? ""
      : "This model cannot follow instructions. Qwen3-diffusion, Dream and LLaDA can: see “lacuna models”.";
  }
}

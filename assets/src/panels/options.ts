// Job options: what the user tells the jobs about this document.
import { type Details, type TextDetail, details } from "../state/details";
import type { Editor } from "../state/editor";
import { overlay } from "../state/overlay";
import type { RunRecord } from "../state/record";
import { counted } from "../state/wording";
import { element, setText } from "../view/dom";
import { bind, labelled } from "../view/fields";
import { Fold } from "./folds";

// These are about one gap or one failure. Out of sight, they would make a later run fail.
const FOR_ONE_RUN = ["words", "traceback", "complaint"] as const;

export class JobOptions {
  readonly fold: Fold;
  private fields = {
    notes: element("textarea", { rows: 2, maxlength: 2000 }),
    words: element("input", { type: "text", autocomplete: "off" }),
    traceback: element("textarea", { rows: 2, spellcheck: "false" }),
    complaint: element("input", { type: "text", maxlength: 2000, autocomplete: "off" }),
  };
  private refreshers = Object.entries(this.fields).map(([name, field]) => bind(this.editor, field, name as TextDetail));
  // Typed since the last run that took them.
  private fresh = new Set<string>();
  private seen?: RunRecord;

  constructor(
    private editor: Editor,
    ...more: Node[]
  ) {
    const { notes, words, traceback, complaint } = this.fields;
    for (const name of FOR_ONE_RUN) this.fields[name].addEventListener("input", () => this.fresh.add(name));
    this.fold = new Fold(
      "options",
      "Job options",
      "Story notes, words to include, a traceback, other files, and what Proofread may change",
      labelled("Story notes", notes, "Characters, setting and style."),
      labelled("Words to include", words, "For one gap, with commas."),
      labelled("What is wrong", complaint, "For Fix bugs, in words."),
      labelled("Traceback", traceback, "For Fix bugs. It narrows the search."),
      element(
        "p",
        { class: "lacuna-note" },
        "Words, what is wrong and a traceback are used once, unless you leave this panel open.",
      ),
      ...more,
    );
  }

  get inForce(): Details {
    const told = { ...this.editor.state.field(details) };
    for (const name of FOR_ONE_RUN) if (!this.fold.isOpen && !this.fresh.has(name)) told[name] = "";
    return told;
  }

  forget() {
    this.fresh.clear();
  }

  update() {
    const { record } = this.editor.state.field(overlay).running ?? {};
    if (record && record !== this.seen)
      for (const name of FOR_ONE_RUN)
        if (name === "complaint" ? record.job.name === "fix" : record.job.fields.includes(name))
          this.fresh.delete(name);
    this.seen = record;
    for (const refresh of this.refreshers) refresh();
    const { inForce } = this;
    const filled = Object.keys(this.fields).filter((name) => inForce[name as TextDetail].trim());
    const used = filled.map((name) => (name === "complaint" ? "what is wrong" : name));
    if (inForce.context.length) used.push(counted(inForce.context.length, "file"));
    if (inForce.ignore.length) used.push(`${counted(inForce.ignore.length, "kind")} off`);
    setText(this.fold.opener, used.length ? `Job options: ${used.join(", ")}` : "Job options");
  }
}

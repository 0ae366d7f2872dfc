// The Checks box: what will be run, a few more checks, and the docstring's loose examples to confirm.
import type { EditorView } from "@codemirror/view";
import { findChecks, pythonFile, streamChecked, streamJob } from "../api/client";
import type { FoundChecks, Job, StreamJob } from "../api/types";
import { Sandbox } from "../sandbox/sandbox";
import { changeDetails, details } from "../state/details";
import { sourceFile } from "../state/source";
import { counted } from "../state/wording";
import { button, element, option, row, select, setText } from "../view/dom";
import { bind } from "../view/fields";
import { Fold } from "./folds";

const LOOK_AFTER_MILLISECONDS = 400;
const NONE: FoundChecks = { is_code: false, count: 0, loose: [], problem: null };

export class ChecksBox {
  private input = element("textarea", {
    rows: 2,
    maxlength: 20000,
    spellcheck: "false",
    "aria-label": "More checks",
    placeholder: "More checks, such as f([1, 2]) == 3, or pasted tests",
  });
  private when = select(
    "When checks run",
    {},
    option("fix", "Run for Fix bugs"),
    option("all", "Run for Fix bugs, Fill and Rewrite"),
    option("", "Never run"),
  );
  private offers = element("div", { class: "lacuna-group" });
  private note = element("span", { class: "lacuna-note" });
  readonly fold = new Fold(
    "checks",
    "Checks",
    "Examples and tests that a change must pass",
    this.offers,
    this.input,
    row(this.when, this.note),
  );
  private refreshers = [bind(this.view, this.input, "checks"), bind(this.view, this.when, "checked")];
  private seen: unknown[] = [];
  private sandbox = new Sandbox(pythonFile);
  private timer?: number;

  constructor(
    private view: EditorView,
    private jobs: Job[],
  ) {
    this.fold.opener.hidden = true;
  }

  // Runs a job with the checks, if there are any and they are wanted for it.
  streamJob: StreamJob = async (job, request, signal, onFrame) => {
    const isChecked = this.jobs.some(({ name, is_checked }) => name === job && is_checked);
    const checks = this.input.value;
    const isWanted = isChecked && [job, "all"].includes(this.when.value);
    const found = isWanted ? await findChecks({ ...request, checks }, signal) : NONE;
    if (!found.count && !found.problem) {
      const reply = await streamJob(job, request, signal, onFrame);
      if (job !== "fix" || !(reply.edits.length || reply.suggestions?.length)) return reply;
      const notes = [
        ...(reply.notes ?? []),
        reply.edits.length ? "No test was run." : "",
        found.loose.length ? "Confirm the examples under Checks to have them run." : "",
      ];
      return { ...reply, notes: notes.filter(Boolean) };
    }
    try {
      return await streamChecked(job, { ...request, checks }, signal, onFrame, (them) =>
        this.sandbox.run(them, signal),
      );
    } finally {
      this.sandbox.close();
    }
  };

  update() {
    const { state } = this.view;
    const { language, checks, checked } = state.field(details);
    const inputs = [state.doc, language, checks, checked];
    for (const refresh of this.refreshers) refresh();
    if (inputs.some((input, index) => input !== this.seen[index])) this.lookSoon();
    this.seen = inputs;
  }

  lookSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.look(), LOOK_AFTER_MILLISECONDS);
  }

  private async look() {
    const { state } = this.view;
    const { timer } = this;
    const { language, checks } = state.field(details);
    const text = state.doc.toString().toWellFormed();
    const document = { text, language: language || undefined, filename: state.field(sourceFile)?.name };
    const found = await findChecks({ ...document, checks }).catch(() => undefined);
    if (found && timer === this.timer) this.show(found);
  }

  private show({ is_code, count, loose, problem }: FoundChecks) {
    const offered = loose.filter((example) => !this.input.value.split("\n").includes(example));
    const toConfirm = offered.length ? `, ${counted(offered.length, "example")} to confirm` : "";
    this.fold.opener.hidden = !is_code && !this.input.value;
    if (this.fold.opener.hidden) this.fold.toggle(false);
    const state = problem ? "cannot be read" : `${count || "none"}${toConfirm}`;
    setText(this.fold.opener, `Checks: ${this.when.value ? state : "off"}`);
    setText(this.note, problem ?? "They run in this browser, with no network.");
    this.offers.replaceChildren(
      ...(offered.length > 1 ? [button("Add all", "Use all these examples as checks", () => this.add(offered))] : []),
      ...offered.map((example) => button(`+ ${example}`, "Use this example as a check", () => this.add([example]))),
    );
  }

  private add(examples: string[]) {
    changeDetails(this.view, { checks: [this.input.value.trimEnd(), ...examples].filter(Boolean).join("\n") });
    this.offers.replaceChildren();
  }
}

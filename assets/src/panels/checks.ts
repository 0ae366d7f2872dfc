// The Checks box: what will be run, a few more checks, and the docstring's loose examples to confirm.
import type { EditorView } from "@codemirror/view";
import { findChecks, pythonFile, streamChecked, streamJob } from "../api/client";
import type { FoundChecks, Job, StreamJob } from "../api/types";
import { Sandbox } from "../sandbox/sandbox";
import { sourceFile } from "../state/source";
import { counted } from "../state/wording";
import { button, element, option, row, select } from "../view/dom";

const LOOK_AFTER_MILLISECONDS = 400;
const NONE: FoundChecks = { is_code: false, count: 0, loose: [], problem: null };

export class ChecksBox {
  private input = element("textarea", {
    rows: 2,
    maxlength: 20000,
    spellcheck: "false",
    "aria-label": "More checks",
    placeholder: "More checks, such as f([1, 2]) == 3, or pasted tests",
    oninput: () => this.lookSoon(),
  });
  private when = select(
    "When checks run",
    { onchange: () => this.lookSoon() },
    option("fix", "Run for Fix bugs"),
    option("all", "Run for Fix bugs, Fill and Rewrite"),
    option("", "Never run"),
  );
  private summary = element("summary", {}, "Checks");
  private offers = element("div", { class: "lacuna-group" });
  private note = element("span", { class: "lacuna-note" }, "They run in this browser, with no network.");
  readonly dom = element(
    "details",
    { class: "lacuna-checks", hidden: "" },
    this.summary,
    this.offers,
    this.input,
    row(this.when, this.note),
  );
  private sandbox = new Sandbox(pythonFile);
  private timer?: number;

  constructor(
    private view: EditorView,
    private jobs: Job[],
    private language: () => string | undefined,
  ) {}

  // Runs a job with the checks, if there are any and they are wanted for it.
  streamJob: StreamJob = async (job, request, signal, onFrame) => {
    const isChecked = this.jobs.some(({ name, is_checked }) => name === job && is_checked);
    const checks = this.input.value;
    const isWanted = isChecked && [job, "all"].includes(this.when.value);
    const found = isWanted ? await findChecks({ ...request, checks }, signal) : NONE;
    if (!found.count && !found.problem) {
      const reply = await streamJob(job, request, signal, onFrame);
      if (job !== "fix" || !reply.edits.length) return reply;
      const offer = found.loose.length ? "; confirm the examples under Checks to have them run" : "";
      return { ...reply, notes: [`Not checked${offer}.`, ...(reply.notes ?? [])] };
    }
    try {
      return await streamChecked(job, { ...request, checks }, signal, onFrame, (them) =>
        this.sandbox.run(them, signal),
      );
    } finally {
      this.sandbox.close();
    }
  };

  // They were written for another document.
  clear() {
    this.input.value = "";
  }

  lookSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.look(), LOOK_AFTER_MILLISECONDS);
  }

  private async look() {
    const { state } = this.view;
    const { timer } = this;
    const text = state.doc.toString().toWellFormed();
    const document = { text, language: this.language(), filename: state.field(sourceFile)?.name };
    const found = await findChecks({ ...document, checks: this.input.value }).catch(() => undefined);
    if (found && timer === this.timer) this.show(found);
  }

  private show({ is_code, count, loose, problem }: FoundChecks) {
    const offered = loose.filter((example) => !this.input.value.split("\n").includes(example));
    const toConfirm = offered.length ? `, ${counted(offered.length, "example")} to confirm` : "";
    this.dom.hidden = !is_code && !this.input.value;
    this.summary.textContent = problem ?? `Checks: ${this.when.value ? count || "none" : "off"}${toConfirm}`;
    this.offers.replaceChildren(
      ...(offered.length > 1 ? [button("Add all", "Use all these examples as checks", () => this.add(offered))] : []),
      ...offered.map((example) => button(`+ ${example}`, "Use this example as a check", () => this.add([example]))),
    );
  }

  private add(examples: string[]) {
    this.input.value = [this.input.value.trimEnd(), ...examples].filter(Boolean).join("\n");
    this.offers.replaceChildren();
    this.lookSoon();
  }
}

// The bar above the text: one main action, what else applies now, and the message.
import { undo, undoDepth } from "@codemirror/commands";
import type { EditorView } from "@codemirror/view";
import type { Job } from "../api/types";
import { isInstructionNew } from "../state/details";
import { SHAPES, insertGap } from "../state/gaps";
import { isReplaying, isRunning } from "../state/overlay";
import { accept, acceptable, reject, shownProposals } from "../state/review";
import type { Runner } from "../state/runner";
import { nextStep, notice, statusText } from "../state/status";
import { REPEATS } from "../view/clicks";
import { type Action, button, element, group, setText, setWithCode } from "../view/dom";
import { menu, menuHeading } from "../view/layers";
import { MOD, keysOf, written } from "./shortcuts";

const HINT = "Select text to have it written again, or type [[gap]] where something is missing.";

const RETRY_TITLE = "Ask again, for something that has not been shown";

export const jobTitle = ({ title, shortcut }: Job) => (shortcut ? `${title} (${written(shortcut)})` : title);

export class ActionBar {
  private main = this.tool("", "", () => this.doMain());
  private acceptAll = this.tool("", "", () => this.accepting.action());
  private rejectAll = this.tool("Reject all", `Reject every edit (${keysOf("rejectAll")})`, () => reject(this.view));
  private retry = this.tool("Retry", RETRY_TITLE, () => this.runner.retryAll());
  private goOn = this.tool("Continue from here", `Write on at the cursor (${keysOf("continueHere")})`, () =>
    this.runner.continueHere(),
  );
  private undo = this.tool("Undo", `Undo (${MOD}+Z)`, () => undo(this.view), REPEATS);
  // Last in the bar, so that a late click on it meets no other button.
  private stop = this.tool("Stop", `Stop (${keysOf("cancel")})`, () => this.runner.stop());
  private offer = button("", "", () => this.view.state.field(notice)?.offer?.action());
  private message = element("span", { class: "lacuna-message", role: "status" });
  private jobButtons = this.jobs.map((job) => this.tool(job.label, jobTitle(job), () => this.runner.start(job.name)));
  readonly dom: HTMLElement;

  constructor(
    private view: EditorView,
    private runner: Runner,
    private jobs: Job[],
    private kindOfText: () => Job["suits"],
    navigation: Node,
  ) {
    const gap = (label: string, shape?: string) =>
      this.tool(label, "Insert an empty gap at the cursor", () => insertGap(view, shape));
    const gaps = [gap("Any length"), ...SHAPES.map((name) => gap(name, name.toLowerCase()))];
    const more = menu("Jobs", "All jobs, and gaps to insert", ...this.jobButtons, menuHeading("Insert a gap"), ...gaps);
    this.main.classList.add("lacuna-primary");
    this.dom = element(
      "div",
      { class: "lacuna-row lacuna-actions" },
      group(this.main, this.acceptAll, this.rejectAll, this.retry, this.goOn, more, this.undo),
      element("div", { class: "lacuna-said" }, navigation, this.message, this.offer, this.stop),
    );
  }

  doMain() {
    this.mainAction.action();
  }

  update() {
    const { state } = this.view;
    const { label, title } = this.mainAction;
    const isIdle = !isRunning(state);
    const isReviewing = isIdle && shownProposals(state).length > 0;
    setText(this.main, label);
    this.main.title = `${title} (${keysOf("main")})`;
    for (const node of [this.main, ...this.jobButtons]) node.disabled = !isIdle;
    setText(this.acceptAll, this.accepting.label);
    this.acceptAll.title = this.accepting.title;
    this.acceptAll.hidden = !isReviewing || nextStep(state) === "accept";
    this.rejectAll.hidden = !isReviewing;
    this.retry.hidden = !state.field(notice)?.retry && !(isIdle && !isReplaying(state) && this.runner.draft);
    this.retry.hidden ||= label === this.retry.textContent;
    this.goOn.hidden = nextStep(state) !== "job" || isReviewing || !state.doc.length;
    this.undo.disabled = !undoDepth(state);
    this.stop.hidden = isIdle;

    const { tone, offer } = state.field(notice) ?? {};
    setWithCode(this.message, statusText(state) || (nextStep(state) === "job" ? HINT : ""));
    this.message.dataset.tone = tone ?? "";
    // A screen reader would otherwise read out every step.
    this.message.setAttribute("aria-live", tone === "busy" ? "off" : "polite");
    setText(this.offer, offer?.label ?? "");
    this.offer.hidden = !offer;
  }

  private get accepting() {
    const { view } = this;
    const free = acceptable(view.state);
    const ids = (free.length ? free : shownProposals(view.state)).map(({ id }) => id);
    const [label, title] = !free.length
      ? ["Accept anyway", "Accept the edits that are in doubt"]
      : free[0]?.isSuggestion
        ? ["Use suggestion", "Make the suggested change"]
        : ["Accept all", "Accept every edit that is not in doubt"];
    return { label, title, action: () => accept(view, ids) };
  }

  private get mainAction(): { label: string; title: string; action: Action } {
    const { view, runner } = this;
    const step = nextStep(view.state);
    if (step === "stop") return { label: "Working…", title: "A job is running", action() {} };
    if (step === "result")
      return { label: "Show the result", title: "Leave the timeline", action: () => runner.replay() };
    if (step === "accept") return this.accepting;
    if (step === "retry" && runner.draft)
      return { label: "Retry", title: RETRY_TITLE, action: () => runner.retryAll() };
    const suited = this.jobs.find(({ suits }) => suits === this.kindOfText());
    const told = view.state.field(isInstructionNew) && runner.jobNamed("rewrite");
    const job = (step !== "fill" && (told || (view.state.doc.length && suited))) || runner.jobNamed("fill")!;
    return { ...job, action: () => runner.start(job.name) };
  }

  private tool(label: string, title: string, action: Action, attributes = {}) {
    return button(label, title, () => (action(), this.view.focus()), attributes);
  }
}

// The timeline of the latest run: scrubbing, replay, and what can be done from a step.
import type { Editor } from "../state/editor";
import { isRunning, overlay } from "../state/overlay";
import type { RunRecord } from "../state/record";
import type { Runner } from "../state/runner";
import { authorship, stepTitle } from "../state/wording";
import { REPEATS } from "../view/clicks";
import { type Action, button, element, group, iconButton, option, row, select } from "../view/dom";
import type { Comparison } from "./comparison";
import { exportReplay } from "./export";
import { Fold } from "./folds";
import { confidencePlot, readout } from "./readout";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 10];
const COMPARABLE_JOBS = ["fill", "docstrings"];

const control = (icon: string, title: string, action: Action) =>
  iconButton(icon, title, action, { ...REPEATS, class: "lacuna-icon" });

export class Timeline {
  private timer?: number;
  private back = control("‹", "Step back", () => this.step(-1));
  private play = control("▶", "Replay", () => this.togglePlay());
  private forward = control("›", "Step forward", () => this.step(1));
  private slider = element("input", { type: "range", min: 0, max: 0, value: 0, "aria-label": "Timeline" });
  private speed = select("Replay speed", {}, ...SPEEDS.map((speed) => option(speed, `${speed}×`)));
  private resume = button("Resume here", "Keep what was written by this step, and write the rest again", () =>
    this.resumeHere(),
  );
  private compare = this.recordButton("Compare", "Write the same gaps one token at a time from the left", (record) =>
    this.comparison.run(record),
  );
  private export = this.recordButton("Export", "Save this run as a web page", exportReplay);
  private label = element("span", { class: "lacuna-step" });
  private obstacle = element("span", { class: "lacuna-note lacuna-obstacle" });
  private readout = element("span", { class: "lacuna-readout", title: "This includes reading your text" });
  private plot = confidencePlot();
  readonly fold = new Fold(
    "timeline",
    "Steps",
    "The timeline of the latest run",
    row(
      group(this.back, this.play, this.forward, this.speed),
      this.slider,
      group(this.resume, this.compare, this.export),
    ),
    row(this.label, this.obstacle, this.readout, this.plot.dom),
  );

  constructor(
    private editor: Editor,
    private runner: Runner,
    private comparison: Comparison,
  ) {
    this.slider.addEventListener("input", () => this.show(Number(this.slider.value)));
    this.speed.value = "1";
  }

  step(by: number) {
    if (this.isReady) this.show(Math.max(0, (this.index ?? this.frames.length) + by));
  }

  leave() {
    if (this.index === undefined) return false;
    this.show(Infinity);
    return true;
  }

  togglePlay() {
    if (this.isReady) this.show(this.index ?? 0, !this.timer);
  }

  resumeHere() {
    if (this.isReady) this.runner.resumeFrom(this.index ?? this.frames.length);
  }

  // The frame on show, or undefined for the result.
  private get index() {
    return this.editor.state.field(overlay).replayed;
  }

  private get record() {
    return this.editor.state.field(overlay).latest?.record;
  }

  private get frames() {
    return this.record?.frames ?? [];
  }

  private get isReady() {
    return this.frames.length > 0 && !isRunning(this.editor.state);
  }

  private recordButton(label: string, title: string, action: (record: RunRecord) => unknown) {
    return button(label, title, () => this.record && action(this.record));
  }

  // In play, frames keep the times that they really had, divided by the speed, and the last gives way to the result.
  private show(index: number, plays = false) {
    const [frame, next] = this.frames.slice(index, index + 2);
    clearTimeout(this.timer);
    this.timer = undefined;
    if (plays && frame && next) {
      const seconds = (next.seconds - frame.seconds) / Number(this.speed.value);
      this.timer = setTimeout(() => this.show(index + 1, true), 1000 * seconds);
    }
    this.runner.replay((plays ? next : frame) ? index : undefined);
    if (frame && !this.fold.isOpen) this.fold.toggle(true);
  }

  update() {
    const { record, frames, isReady, index = frames.length } = this;
    const { running, frame: drawn } = this.editor.state.field(overlay);
    // Typing, a run and another document all end a replay.
    if (this.index === undefined) this.timer = void clearTimeout(this.timer);
    const frame = running && running.record === record ? frames.at(-1) : frames[index];
    const isGone = !running && frame?.gaps.length && !drawn.length;
    this.fold.opener.hidden = !record && !this.fold.isOpen;
    for (const control of [this.back, this.play, this.forward, this.slider, this.export]) control.disabled = !isReady;
    this.compare.disabled = !isReady || !record?.reply || !COMPARABLE_JOBS.includes(record.job.name);
    const resumable = isReady ? this.runner.resumable(index) : "";
    this.resume.disabled = typeof resumable === "string";
    this.obstacle.textContent = typeof resumable === "string" ? resumable : "";
    this.play.textContent = this.timer ? "❚❚" : "▶";
    this.play.setAttribute("aria-label", this.timer ? "Pause" : "Replay");
    this.slider.max = `${frames.length}`;
    this.slider.value = `${index}`;
    const result = ["Result", authorship(record?.reply?.edits ?? [])].filter(Boolean).join(". ");
    const idle = record ? (record.reply ? result : "Stopped") : "The steps of a run appear here.";
    this.label.textContent = frame
      ? stepTitle(frame.step, frame.phase) + (isGone ? ", in text that has changed since" : "")
      : idle;
    this.slider.setAttribute("aria-valuetext", this.label.textContent);
    this.readout.textContent = record ? readout(record) : "";
    this.plot.draw(frames, frame);
  }
}

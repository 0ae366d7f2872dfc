// The timeline of the latest run, its readout, and its plot of confidence by step.
import { button, element, group, option } from "./dom.js";
import { drawnIn, phaseName } from "./take.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 10];

const svg = (tag, attributes) => {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
};

function confidence(frame) {
  const pieces = drawnIn(frame).filter((piece) => piece.text);
  return pieces.length ? pieces.reduce((sum, piece) => sum + piece.p, 0) / pieces.length : undefined;
}

function readout({ frames, reply }) {
  const last = frames.at(-1);
  const { steps, tokens, seconds } = reply?.stats ?? { ...last, steps: last.step };
  const rates =
    tokens && seconds
      ? [`${(tokens / steps).toFixed(1)} tokens a step`, `${(tokens / seconds).toFixed(1)} tokens a second`]
      : [];
  return [`${steps} steps`, `${seconds.toFixed(1)} s`, ...rates].join(" · ");
}

export class Timeline {
  // The frame on show, or undefined for the result.
  index;
  #timer = null;

  constructor(runner, actions) {
    this.runner = runner;
    const control = (label, title, action) =>
      button(label, title, action, { "aria-label": title, class: "lacuna-icon" });
    this.back = control("‹", "Step back", () => this.step(-1));
    this.play = control("▶", "Replay", () => this.togglePlay());
    this.forward = control("›", "Step forward", () => this.step(1));
    const oninput = () => this.#pauseAt(Number(this.slider.value));
    this.slider = element("input", { type: "range", min: 0, max: 0, value: 0, "aria-label": "Timeline", oninput });
    this.speed = element(
      "select",
      { "aria-label": "Replay speed" },
      ...SPEEDS.map((speed) => option(speed, `${speed}×`)),
    );
    this.speed.value = 1;
    this.resume = button("Resume here", "Go on from this step with another seed", () => this.resumeHere());
    this.compare = button("Compare", "Decode the same gaps one token at a time from the left", actions.compare);
    this.export = button("Export", "Save this run as a web page", actions.export);
    this.label = element("span", { class: "lacuna-step" });
    this.readout = element("span", { class: "lacuna-readout", title: "The context pass is included" });
    this.line = svg("polyline", {});
    this.cursor = svg("line", { y1: 0, y2: 24 });
    this.plot = svg("svg", { viewBox: "0 0 120 24", class: "lacuna-plot", role: "img" });
    this.plot.append(svg("title", {}), this.line, this.cursor);
    this.plot.firstChild.textContent = "Mean confidence by step, from 0 to 1";
    this.dom = element(
      "section",
      { class: "lacuna-timeline", "aria-label": "The latest run" },
      element(
        "div",
        { class: "lacuna-row" },
        group(this.back, this.play, this.forward, this.speed),
        this.slider,
        group(this.resume, this.compare, this.export),
      ),
      element("div", { class: "lacuna-row" }, this.label, this.readout, this.plot),
    );
    this.reset();
  }

  get #frames() {
    return this.runner.take?.frames ?? [];
  }

  get #isReady() {
    return this.#frames.length > 0 && !this.runner.running;
  }

  // Goes back to the result, without touching the document.
  reset() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.index = undefined;
    this.#draw();
  }

  step(by) {
    if (this.#isReady) this.#pauseAt(Math.max(0, (this.index ?? this.#frames.length) + by));
  }

  leave() {
    if (this.index === undefined) return false;
    this.#pauseAt(Infinity);
    return true;
  }

  togglePlay() {
    if (this.#timer) this.#pauseAt(this.index);
    else if (this.#isReady) this.#playFrom(this.index ?? 0);
  }

  resumeHere() {
    if (!this.resume.disabled) this.runner.resumeFrom(this.index);
  }

  // Frames keep the times that they really had, divided by the speed.
  #playFrom(index) {
    const [frame, next] = this.#frames.slice(index, index + 2);
    if (!next) return this.#pauseAt(Infinity);
    this.#timer = setTimeout(
      () => this.#playFrom(index + 1),
      (1000 * (next.seconds - frame.seconds)) / this.speed.value,
    );
    this.#go(index);
  }

  #pauseAt(index) {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.#go(index);
  }

  #go(index) {
    this.index = index < this.#frames.length ? index : undefined;
    this.runner.replay(this.index);
    this.#draw();
  }

  #draw() {
    const { take, running } = this.runner;
    const frames = this.#frames;
    const frame = running ? frames.at(-1) : frames[this.index];
    for (const control of [this.back, this.play, this.forward, this.slider, this.export])
      control.disabled = !this.#isReady;
    this.compare.disabled = !this.#isReady || !take.reply || !["fill", "docstrings"].includes(take.job);
    this.resume.disabled = running || !frame?.gaps.some((gap) => gap.pieces.some((piece) => piece.state !== "settled"));
    this.play.textContent = this.#timer ? "❚❚" : "▶";
    this.play.setAttribute("aria-label", this.#timer ? "Pause" : "Replay");
    this.slider.max = frames.length;
    this.slider.value = this.index ?? frames.length;
    const idle = frames.length ? (take.reply ? "Result" : "Stopped") : "The steps of a run appear here.";
    this.label.textContent = frame ? `Step ${frame.step}: ${phaseName(frame.phase).toLowerCase()}` : idle;
    this.slider.setAttribute("aria-valuetext", this.label.textContent);
    this.readout.textContent = frames.length ? readout(take) : "";

    const x = ({ step }) => (120 * step) / (frames.at(-1).step || 1);
    const points = frames.map((one) => [x(one), confidence(one)]).filter(([, p]) => p !== undefined);
    this.line.setAttribute("points", points.map(([across, p]) => `${across},${23 - 22 * p}`).join(" "));
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, frame ? x(frame) : -9);
    this.plot.style.visibility = points.length ? "visible" : "hidden";
  }
}

// One fill at a time: from the gaps in the editor to frames, and then to proposals.
import { streamFill } from "./client.js";
import { fills, review, setFills, updateFills } from "./fills.js";
import { gapsOf } from "./gaps.js";

const PHASES = {
  context: "Reading the context",
  lengths: "Trying lengths",
  denoise: "Denoising",
  check: "Checking the fill",
  done: "Choosing",
};

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// CodeMirror counts UTF-16 units; the API counts code points.
function inCodePoints(text, gaps) {
  let unit = 0;
  let point = 0;
  const advance = (to) => {
    point += [...text.slice(unit, to)].length;
    unit = to;
    return point;
  };
  return gaps.map(({ from, to, shape }) => ({ start: advance(from), end: advance(to), shape }));
}

function summary({ edits, stats }, unchanged) {
  const cost = `${counted(stats.tokens, "token")} in ${counted(stats.steps, "step")}, ${stats.seconds.toFixed(1)} s`;
  if (!edits.length) return `Unchanged: the model wrote what was already there (${cost}).`;
  return `Filled ${cost}.${unchanged ? ` ${counted(unchanged, "gap")} came back unchanged.` : ""}`;
}

export class Runner {
  #controller = null;

  constructor(view, say) {
    this.view = view;
    this.say = say;
  }

  get running() {
    return this.#controller !== null;
  }

  async fill(options) {
    const { view } = this;
    const controller = (this.#controller = new AbortController());
    const text = view.state.doc.toString();
    const gaps = gapsOf(view.state);
    const sent = inCodePoints(text, gaps);
    // A gap's start in the request names it, wherever later typing moves it.
    view.dispatch({ effects: setFills.of(gaps.map((gap, index) => ({ ...gap, id: sent[index].start }))) });
    this.say("Waiting for the model…");
    try {
      // With no gaps given the server looks for markers, and so explains a malformed one.
      const request = { ...options, text, gaps: sent.length ? sent : undefined };
      const reply = await streamFill(request, controller.signal, (frame) => this.#show(frame));
      this.#controller = null;
      const unchanged = review(view, ({ id }) => reply.edits.find((edit) => edit.start === id));
      this.say(summary(reply, unchanged));
    } catch (error) {
      if (!controller.signal.aborted) this.#abandon(error.message, "error");
    }
  }

  stop() {
    if (!this.running) return false;
    this.#abandon("Stopped. Your text is as it was.");
    return true;
  }

  #show({ step, phase, gaps }) {
    if (!this.view.state.field(fills).length) return this.#abandon("Stopped, because the gaps were edited.");
    updateFills(this.view, (fill) => {
      const gap = gaps.find(({ start }) => start === fill.id);
      return gap ? { ...fill, pieces: gap.pieces } : fill;
    });
    this.say(`${PHASES[phase] ?? "Working"}… step ${step}`);
  }

  #abandon(message, tone) {
    this.#controller?.abort();
    this.#controller = null;
    updateFills(this.view, () => null);
    this.say(message, tone);
  }
}

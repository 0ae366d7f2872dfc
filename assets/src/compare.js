// The latest run beside the same request decoded one token at a time from the left.
import { streamJob } from "./client.js";
import { button, counted, element } from "./dom.js";
import { excerptNodes } from "./pieces.js";
import { Take } from "./take.js";

const CONTEXT_CHARACTERS = 80;

class Side {
  constructor(title) {
    this.figures = element("span", { class: "lacuna-readout" });
    this.text = element("pre");
    this.dom = element("figure", {}, element("figcaption", {}, element("b", {}, title), this.figures), this.text);
  }

  show(take, index) {
    const frame = take.frames[index];
    const gaps = take.gapsAt(index);
    const start = Math.max(0, (gaps[0]?.from ?? 0) - CONTEXT_CHARACTERS);
    this.text.replaceChildren(...excerptNodes(take.text, gaps, start, (gaps.at(-1)?.to ?? 0) + CONTEXT_CHARACTERS));
    const stats = index === take.frames.length - 1 && take.reply?.stats;
    const { steps, seconds } = stats || { steps: frame.step, seconds: frame.seconds };
    this.figures.textContent = `${counted(steps, "step")}, ${seconds.toFixed(1)} s${stats ? "" : "…"}`;
  }
}

export class Comparison {
  #controller = null;

  constructor(say) {
    this.say = say;
    this.diffusion = new Side("Diffusion, as recorded");
    this.leftToRight = new Side("Same weights, one token a step from the left");
    const close = button("✕", "Close the comparison", () => this.close(), { "aria-label": "Close the comparison" });
    const attributes = { class: "lacuna-comparison", "aria-label": "Comparison", hidden: "" };
    this.dom = element("section", attributes, this.diffusion.dom, this.leftToRight.dom, close);
  }

  async run(take) {
    this.close();
    const { signal } = (this.#controller = new AbortController());
    const other = new Take(take.job, take.text, {});
    this.diffusion.show(take, 0);
    this.leftToRight.text.replaceChildren();
    this.leftToRight.figures.textContent = "Waiting for the model…";
    this.dom.hidden = false;
    try {
      other.reply = await streamJob(take.job, { ...take.request, order: "left-to-right" }, signal, (frame) => {
        other.add(frame);
        this.leftToRight.show(other, other.frames.length - 1);
        // The recorded run keeps to the same clock.
        this.diffusion.show(
          take,
          Math.max(
            0,
            take.frames.findLastIndex(({ seconds }) => seconds <= frame.seconds),
          ),
        );
      });
      this.leftToRight.show(other, other.frames.length - 1);
      this.diffusion.show(take, take.frames.length - 1);
    } catch (error) {
      if (signal.aborted) return;
      this.close();
      this.say(error.message, "error");
    }
  }

  close() {
    const wasOpen = !this.dom.hidden;
    this.#controller?.abort();
    this.dom.hidden = true;
    return wasOpen;
  }
}

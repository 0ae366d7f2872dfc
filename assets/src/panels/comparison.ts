// The latest run beside the same request decoded one token at a time from the left.
import { streamJob } from "../api/client";
import type { Editor } from "../state/editor";
import { RunRecord } from "../state/record";
import { notify } from "../state/status";
import { authorship, counted, messageOf, queueText } from "../state/wording";
import { element, iconButton } from "../view/dom";
import { excerptNodes } from "../view/tokens";

const CONTEXT_CHARACTERS = 80;

function pane(title: string) {
  const figures = element("span", { class: "lacuna-readout" });
  const text = element("pre", {});
  const dom = element("figure", {}, element("figcaption", {}, element("b", {}, title), figures), text);
  function show(record: RunRecord, index = record.frames.length - 1) {
    const frame = record.frames[index];
    const stats = index === record.frames.length - 1 && record.reply?.stats;
    const gaps = stats && record.chosen.length ? record.chosen : record.gapsAt(index);
    text.replaceChildren(...(frame ? excerptNodes(record.text, gaps, CONTEXT_CHARACTERS) : []));
    const { steps, seconds } = stats || { steps: frame?.step ?? 0, seconds: frame?.seconds ?? 0 };
    const progress = `${counted(steps, "step")}, ${seconds.toFixed(1)} s${stats ? "" : "…"}`;
    const authors = stats && authorship(record.reply?.edits ?? []);
    figures.textContent = frame || stats ? progress + (authors ? `. ${authors}` : "") : queueText();
  }
  function scrollTo(offset: number) {
    let passed = 0;
    const token = [...text.childNodes].find(
      (node) => (passed += node.textContent?.length ?? 0) > offset && node instanceof Element,
    );
    if (token instanceof HTMLElement) text.scrollTop = token.offsetTop - text.clientHeight / 3;
  }
  return { dom, text, show, scrollTo };
}

export class Comparison {
  private controller?: AbortController;
  private diffusion = pane("Diffusion, as recorded");
  private leftToRight = pane("The same model, one token a step from the left");
  readonly dom: HTMLElement = element(
    "section",
    { class: "lacuna-comparison", "aria-label": "Comparison", hidden: "" },
    this.diffusion.dom,
    this.leftToRight.dom,
    iconButton("✕", "Close the comparison", () => this.close()),
  );

  constructor(private editor: Editor) {}

  async run(record: RunRecord) {
    this.close();
    const { signal } = (this.controller = new AbortController());
    const { job, text, settings, gaps, selection } = record;
    const other = new RunRecord(job, text, { ...settings, order: "left-to-right" }, gaps, selection);
    const show = (index?: number) => {
      this.diffusion.show(record, index);
      this.leftToRight.show(other);
      this.scrollToDifference();
    };
    this.dom.hidden = false;
    show(0);
    try {
      other.reply = await streamJob(job.name, other.request, signal, (frame) => {
        if (frame.phase === "queued") return;
        // The recorded run keeps to the same clock.
        const { seconds } = other.add(frame);
        const reached = record.frames.findLastIndex((recorded) => recorded.seconds <= seconds);
        show(Math.max(0, reached));
      });
      show();
    } catch (error) {
      if (signal.aborted) return;
      this.close();
      notify(this.editor, messageOf(error), "error");
    }
  }

  private scrollToDifference() {
    const [one, other] = [this.diffusion.text.textContent, this.leftToRight.text.textContent];
    let shared = 0;
    while (shared < one.length && one[shared] === other[shared]) shared++;
    for (const pane of [this.diffusion, this.leftToRight]) pane.scrollTo(one === other ? 0 : shared);
  }

  close() {
    const wasOpen = !this.dom.hidden;
    this.controller?.abort();
    this.dom.hidden = true;
    return wasOpen;
  }
}

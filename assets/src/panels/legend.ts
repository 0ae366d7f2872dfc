// The key to the colours in the text. It stands under the text, so that its coming and going moves no line.
import type { Editor } from "../state/editor";
import { overlay } from "../state/overlay";
import { isSampled } from "../state/pieces";
import { chosenOf } from "../state/proposals";
import { shownProposals } from "../state/review";
import { LEAST_HEAT } from "../view/decorations";
import { element, setText } from "../view/dom";

const sample = (classes: string, text: string, title: string) =>
  element("span", { class: classes.replace(/\w+/g, "lacuna-key-$&"), style: "--p: 0.8", title }, text);
const swatch = (heat: number, text: string) =>
  element("span", { class: "lacuna-swatch", style: `--heat: ${heat}` }, text);

export function colourLegend(editor: Editor) {
  const unsettled = [
    sample("noise", "a guess so far", "Still masked, or old text that has not been checked yet"),
    sample("remasked", "masked again", "Doubted, and to be drawn again"),
  ];
  const settled = [
    sample("settled", "by the denoiser", "Settled. Deeper is surer."),
    sample("drafted", "by the guide", "Settled, from the left"),
    sample("unsure", "unsure", "Settled with a probability under one half"),
  ];
  const meaning = element("span", {});
  const doubt = element("span", {}, meaning, swatch(0.25, "less"), " ", swatch(1, "more"));
  const dom = element("div", { class: "lacuna-note lacuna-legend", role: "note", "aria-label": "Colours" });
  dom.append(...unsettled, ...settled, doubt);

  function update() {
    const { heat, latest, running, replayed } = editor.state.field(overlay);
    const isAtWork = running !== undefined || replayed !== undefined;
    const hasTints = shownProposals(editor.state).some((proposal) => chosenOf(proposal).pieces.some(isSampled));
    for (const node of unsettled) node.hidden = !isAtWork;
    for (const node of settled) node.hidden = !isAtWork && !hasTints;
    setText(meaning, latest?.record.reply && !isAtWork ? "How likely the bug is here: " : "What the model doubts: ");
    doubt.hidden = !heat.some(({ value }) => value >= LEAST_HEAT);
    dom.hidden = !isAtWork && !hasTints && doubt.hidden;
  }
  return { dom, update };
}

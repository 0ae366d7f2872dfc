// The key to the colours in the text. It stands under the text, so that its coming and going moves no line.
import type { Editor } from "../state/editor";
import { looks } from "../state/looks";
import { overlay } from "../state/overlay";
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
    sample("remasked", "masked again", "To be written again"),
  ];
  const served = sample("served", "by your model", "Written by the model on your model server");
  const settled = [
    sample("settled", "by the denoiser", "Written in any order. Deeper is surer."),
    sample("guide", "by the guide", "Written from the left"),
    served,
    sample("unsure", "unsure", "Its model gave it less than an even chance"),
  ];
  const meaning = element("span", {});
  const doubt = element("span", {}, meaning, swatch(0.25, "less"), " ", swatch(1, "more"));
  const dom = element("div", { class: "lacuna-note lacuna-legend", role: "note", "aria-label": "Colours" });
  dom.append(...unsettled, ...settled, doubt);

  function update() {
    const { frame, heat, latest, running, replayed } = editor.state.field(overlay);
    const isAtWork = running !== undefined || replayed !== undefined;
    const hasTints = editor.state.field(looks).authors && shownProposals(editor.state).length > 0;
    for (const node of unsettled) node.hidden = !isAtWork;
    for (const node of settled) node.hidden = !isAtWork && !hasTints;
    const drawn = [...frame, ...shownProposals(editor.state).map(chosenOf)];
    served.hidden ||= !drawn.some(({ pieces }) => pieces.some(({ by }) => by === "served"));
    setText(meaning, latest?.record.reply && !isAtWork ? "How likely the bug is here: " : "What looks wrong: ");
    doubt.hidden = !heat.some(({ value }) => value >= LEAST_HEAT);
    dom.hidden = !isAtWork && !hasTints && doubt.hidden;
  }
  return { dom, update };
}

// The key to the heat map. It stands under the text, so that its coming and going moves no line.
import type { Editor } from "../state/editor";
import { overlay } from "../state/overlay";
import { LEAST_HEAT } from "../view/decorations";
import { element, setText } from "../view/dom";

const swatch = (heat: number, text: string) =>
  element("span", { class: "lacuna-swatch", style: `--heat: ${heat}` }, text);

export function heatLegend(editor: Editor) {
  const meaning = element("span", {});
  const dom = element(
    "div",
    { class: "lacuna-note lacuna-legend" },
    meaning,
    swatch(0.25, "less"),
    " ",
    swatch(1, "more"),
  );
  function update() {
    const { heat, latest } = editor.state.field(overlay);
    setText(meaning, latest?.record.reply ? "How likely the bug is here: " : "What the model doubts: ");
    dom.hidden = !heat.some(({ value }) => value >= LEAST_HEAT);
  }
  return { dom, update };
}

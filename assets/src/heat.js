// The heat map of Fix bugs: how strongly the model would have written something else.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

const LEAST_SHOWN = 0.2;

export const addHeat = StateEffect.define();
export const clearHeat = StateEffect.define();

function mark({ from, to, value }) {
  const attributes = { style: `--heat: ${value}`, title: `Doubt ${Math.round(value * 100)}%` };
  return Decoration.mark({ class: "lacuna-heat", attributes }).range(from, to);
}

export const heat = StateField.define({
  create: () => Decoration.none,
  update(before, { docChanged, effects }) {
    let after = docChanged || effects.some((effect) => effect.is(clearHeat)) ? Decoration.none : before;
    for (const { value } of effects.filter((effect) => effect.is(addHeat))) {
      const spots = value.filter((spot) => spot.value >= LEAST_SHOWN && spot.from < spot.to);
      after = after.update({ add: spots.map(mark), sort: true });
    }
    return after;
  },
  provide: (field) => EditorView.decorations.from(field),
});

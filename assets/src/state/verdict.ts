// How the latest result fared with the user's checks. It holds only for the text, checks and edits that were run.
import { StateEffect, StateField } from "@codemirror/state";
import type { Schemas } from "../api/types";
import { changesChecks } from "./details";
import { chooseNext, setReview } from "./review";

export const setVerdict = StateEffect.define<Schemas["Checks"] | null>();

export const verdict = StateField.define<Schemas["Checks"] | null>({
  create: () => null,
  update(before, transaction) {
    const { docChanged, effects } = transaction;
    const isHistory = transaction.isUserEvent("undo") || transaction.isUserEvent("redo");
    const changesEdits = effects.some((effect) => effect.is(setReview) || effect.is(chooseNext));
    const kept = docChanged || isHistory || changesEdits || changesChecks(transaction) ? null : before;
    return effects.reduce((value, effect) => (effect.is(setVerdict) ? effect.value : value), kept);
  },
});

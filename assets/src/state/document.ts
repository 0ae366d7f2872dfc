// The stored form of a document, and the editor's state that it stands for. docs/documents.md describes it.
import { history } from "@codemirror/commands";
import { EditorState, type Extension, type TransactionSpec } from "@codemirror/state";
import type { SourceFile } from "../api/types";
import { type Details, NO_DETAILS, details, setDetails } from "./details";
import { type Gap, gapState, masks, setMasks } from "./gaps";
import { overlay } from "./overlay";
import { NO_REVIEW, type Review, review, reviewState, setReview } from "./review";
import { setSourceFile, sourceFile, sourceState } from "./source";
import { notice } from "./status";

export const FORMAT = 2;
const TITLE_CHARACTERS = 32;

export type Content = { text: string; masks: Gap[]; review: Review; file: SourceFile | null; details: Details };
// `revision` is new at every save, so that a tab can tell whether another has saved since.
export type StoredDocument = { version: number; id: string; revision: string; savedAt: number; content: Content };
export type Draft = { version: number; text: string; masks: Gap[]; language: string; file: SourceFile | null };

export const contentWith = (text: string, given: Partial<Details> = {}, file: SourceFile | null = null): Content => ({
  text,
  masks: [],
  review: NO_REVIEW,
  file,
  details: { ...NO_DETAILS, ...given },
});

export function contentOfDraft({ version, text, masks, language, file }: Draft): Content {
  if (version !== 1) throw new Error("it is from a newer Lacuna");
  return { ...contentWith(text, { name: file?.name ?? "", language }, file), masks };
}

export const contentOf = (state: EditorState): Content => ({
  text: state.doc.toString(),
  masks: state.field(masks),
  review: state.field(review),
  file: state.field(sourceFile),
  details: state.field(details),
});

export const hasSameContent = (a: EditorState, b: EditorState) =>
  a.doc === b.doc &&
  [masks, review, sourceFile, details].every((field) => a.field<unknown>(field) === b.field<unknown>(field));

export const stateOf = (content: Content, view: Extension = []) =>
  EditorState.create({
    doc: content.text,
    extensions: [
      masks.init(() => content.masks),
      review.init(() => content.review),
      sourceFile.init(() => content.file),
      details.init(() => content.details),
      [history(), gapState, sourceState, overlay, reviewState, notice, view],
    ],
  });

// One change that leaves the start and the end that the texts share, so that the cursor and a run keep their places.
export function changeTo(state: EditorState, text: string) {
  const old = state.doc.toString();
  let [from, kept] = [0, 0];
  while (from < old.length && old[from] === text[from]) from++;
  while (from + kept < Math.min(old.length, text.length) && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}

export const becoming = (state: EditorState, content: Content): TransactionSpec => ({
  changes: changeTo(state, content.text),
  effects: [
    setMasks.of(content.masks),
    setReview.of(content.review),
    setSourceFile.of(content.file),
    setDetails.of(content.details),
  ],
});

export function titleOf(name: string, text: string) {
  const words = [
    ...text
      .slice(0, 400)
      .replace(/\[\[gap[^\]]*\]\]/g, "…")
      .replace(/\s+/g, " ")
      .trim(),
  ];
  return name || words.slice(0, TITLE_CHARACTERS).join("") + (words.length > TITLE_CHARACTERS ? "…" : "") || "Untitled";
}

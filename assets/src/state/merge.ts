// What two tabs have made of one document at once, put together.
import { type Hunk, changesBetween, hunksBetween } from "./diff";
import { type Content, contentOf, stateOf } from "./document";
import { joined } from "./review";
import { type Span, inOrder, keyOf, overlapping, sameAs, touching } from "./spans";

// What both started from. A closing tab has little room, so the file's bytes are left out.
export type Base = Omit<Content, "file">;

export const isEqual = (one: unknown, other: unknown) => one === other || JSON.stringify(one) === JSON.stringify(other);

function mergedText(base: string, mine: string, theirs: string) {
  const own = hunksBetween(base, mine);
  const isOwn = (hunk: Hunk) => own.some((other) => sameAs(hunk)(other) && hunk.insert === other.insert);
  const others = hunksBetween(base, theirs).filter((hunk) => !isOwn(hunk));
  if (others.some((hunk) => own.some(touching(hunk)))) return undefined;
  const all = inOrder([...own, ...others]);
  const parts = all.map(({ from, insert }, at) => base.slice(all[at - 1]?.to ?? 0, from) + insert);
  return parts.join("") + base.slice(all.at(-1)?.to ?? 0);
}

function mergedDetails(base: Base["details"], mine: Base["details"], theirs: Base["details"]) {
  const names = Object.keys(mine) as (keyof typeof mine)[];
  const changed = names.filter((name) => !isEqual(theirs[name], base[name]));
  if (changed.some((name) => !isEqual(mine[name], base[name]) && !isEqual(mine[name], theirs[name]))) return undefined;
  return { ...mine, ...Object.fromEntries(changed.map((name) => [name, theirs[name]])) };
}

// What either has added, and what neither has removed.
function mergedSpans<T extends Span>(base: T[], mine: T[], theirs: T[]) {
  const [inBase, inTheirs] = [new Set(base.map(keyOf)), new Set(theirs.map(keyOf))];
  const own = mine.filter((span) => !inBase.has(keyOf(span)) || inTheirs.has(keyOf(span)));
  return [...own, ...theirs.filter((span) => !inBase.has(keyOf(span)) && !own.some(overlapping(span)))];
}

const withText = (content: Content, text: string) =>
  content.text === text
    ? content
    : contentOf(stateOf(content).update({ changes: changesBetween(content.text, text) }).state);

// Undefined where both have changed the same words, or the same field.
export function merged(base: Base, mine: Content, theirs: Content): Content | undefined {
  const isUntouched = (["text", "masks", "review", "details"] as const).every((part) =>
    isEqual(base[part], theirs[part]),
  );
  if (isUntouched) return { ...mine, file: mine.file ?? theirs.file };
  const text = mergedText(base.text, mine.text, theirs.text);
  const details = mergedDetails(base.details, mine.details, theirs.details);
  if (text === undefined || !details) return undefined;
  const [old, own, other] = [withText({ ...base, file: null }, text), withText(mine, text), withText(theirs, text)];

  const has = ({ review }: Base, id: string) => review.proposals.some((proposal) => proposal.id === id);
  const waits = ({ id }: { id: string }) => !has(base, id) || (has(mine, id) && has(theirs, id));
  const fromOther = other.review.proposals.filter((proposal) => waits(proposal) && !has(own, proposal.id));
  const review = {
    proposals: joined(fromOther, own.review.proposals.filter(waits)),
    flags: mergedSpans(old.review.flags, own.review.flags, other.review.flags),
    declined: mergedSpans(old.review.declined, own.review.declined, other.review.declined),
    runs: [...other.review.runs.filter(({ id }) => !own.review.runs.some((run) => run.id === id)), ...own.review.runs],
  };
  const masks = mergedSpans(old.masks, own.masks, other.masks);
  return { ...mine, text, details, review, masks, file: own.file ?? other.file };
}

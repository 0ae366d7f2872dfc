// What differs between two texts whose edits are not known: another tab's, or an earlier version.
import type { Span } from "./spans";

export type Hunk = Span & { insert: string };
type Pair = [old: number, now: number];

const wordsOf = (text: string): string[] => text.match(/\S+|\s/g) ?? [];

// The lengths of the start and of the end that two sequences share.
function shared<T>(old: ArrayLike<T>, now: ArrayLike<T>) {
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === now[head]) head++;
  while (head + tail < most && old[old.length - 1 - tail] === now[now.length - 1 - tail]) tail++;
  return { head, tail };
}

function placesOfSingles(words: string[]) {
  const places = new Map<string, number>();
  words.forEach((word, at) => places.set(word, places.has(word) || !word.trim() ? -1 : at));
  return places;
}

// The most words that occur once on each side and keep their order, as in patience diff.
function anchors(old: string[], now: string[]) {
  type Chain = { pair: Pair; before?: Chain };
  const [inNew, piles]: [Map<string, number>, Chain[]] = [placesOfSingles(now), []];
  for (const [word, at] of placesOfSingles(old)) {
    const other = inNew.get(word) ?? -1;
    if (at < 0 || other < 0) continue;
    const pile = piles.findLastIndex(({ pair }) => pair[1] < other) + 1;
    piles[pile] = { pair: [at, other], before: piles[pile - 1] };
  }
  const pairs: Pair[] = [];
  for (let chain = piles.at(-1); chain; chain = chain.before) pairs.push(chain.pair);
  return pairs.reverse();
}

function hunksOfWords(allOld: string[], allNew: string[], start: number): Hunk[] {
  const { head, tail } = shared(allOld, allNew);
  const [old, now] = [allOld.slice(head, allOld.length - tail), allNew.slice(head, allNew.length - tail)];
  let from = start + allOld.slice(0, head).join("").length;
  if (!old.length && !now.length) return [];
  const pairs = anchors(old, now);
  if (!pairs.length) return [{ from, to: from + old.join("").length, insert: now.join("") }];
  let last: Pair = [0, 0];
  return [...pairs, [old.length, now.length] as Pair].flatMap(([at, other]) => {
    // The last stretch takes the shared end back, so that text added there goes after its white space, as elsewhere.
    const end = at === old.length ? allOld.slice(allOld.length - tail) : [];
    const hunks = hunksOfWords([...old.slice(last[0], at), ...end], [...now.slice(last[1], other), ...end], from);
    from += old.slice(last[0], at + 1).join("").length;
    last = [at + 1, other + 1];
    return hunks;
  });
}

// In order, in the old text's offsets, and of whole words.
export const hunksBetween = (old: string, text: string) =>
  old === text ? [] : hunksOfWords(wordsOf(old), wordsOf(text), 0);

// The same, narrowed to the characters that differ, so that the cursor, masks and edits keep their places.
export const changesBetween = (old: string, text: string): Hunk[] =>
  hunksBetween(old, text).map(({ from, to, insert }) => {
    const { head, tail } = shared(old.slice(from, to), insert);
    return { from: from + head, to: to - tail, insert: insert.slice(head, insert.length - tail) };
  });

// What differs between two texts, each place with a few words around it.
import { hunksBetween } from "../state/diff";
import { counted } from "../state/wording";
import { element } from "./dom";

const MOST_PLACES = 8;
const AROUND_CHARACTERS = 40;
const LONGEST_CHANGE = 2000;

// A line break at an end would not be seen, and would push the rest out of sight.
function marked(tag: "del" | "ins", text: string) {
  const short = text.length > LONGEST_CHANGE ? `${text.slice(0, LONGEST_CHANGE)}…` : text;
  return (
    text &&
    element(
      tag,
      {},
      short.replace(/^\n+|\n+$/g, (breaks) => "↵".repeat(breaks.length)),
    )
  );
}

export function differenceNodes(old: string, text: string): (Node | string)[] {
  const all = hunksBetween(old, text);
  if (!all.length) return ["Nothing: the text is the same."];
  const hunks = all.slice(0, MOST_PLACES);
  const lead = (same: string) => same.slice(-AROUND_CHARACTERS).replace(/.*\n(?=.*\S)/s, "");
  const trail = (same: string) => same.slice(0, AROUND_CHARACTERS).replace(/\n.*/s, "");
  const nodes = hunks.flatMap(({ from, to, insert }, at) => {
    const same = old.slice(hunks[at - 1]?.to ?? 0, from);
    const between = same.length > 2 * AROUND_CHARACTERS ? `${trail(same)}…\n…${lead(same)}` : same;
    const before = at ? between : lead(same) === same ? same : `…${lead(same)}`;
    return [before, marked("del", old.slice(from, to)), marked("ins", insert)];
  });
  const more = all.length - hunks.length;
  const rest = trail(old.slice(hunks.at(-1)?.to, all[hunks.length]?.from));
  return [...nodes, rest, more ? `\n…and ${counted(more, "more place")}` : ""];
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { textOf } from "../src/state/pieces";
import { RunRecord } from "../src/state/record";
import { replayOf } from "../src/state/replay";
import { DISTINCT, FILL, forSeeds, noise } from "./support";

test("an export shows each frame as the page did, and holds no masked or covered character", () =>
  forSeeds(300, (random) => {
    const places = [0, 4, 8, 20, 48].map((from) => ({ from, to: from + 4 }));
    const masks = places.filter(() => random.upTo(1));
    const record = new RunRecord(FILL, DISTINCT, { seed: 0 }, [], undefined, masks);
    const drawn = [0, 1, 2].map(() => places.filter(({ from }) => from === 20 || random.upTo(1)));
    for (const spans of drawn)
      record.add({
        step: 1,
        phase: "denoise",
        gaps: spans.map(({ from, to }) => ({ start: from, end: to, pieces: [noise("#")] })),
      });
    const { text, frames } = replayOf(record);
    const shown = frames.map(({ gaps }) =>
      gaps.reduceRight(
        (all, { from, to, pieces }) =>
          all.slice(0, from) + textOf(pieces.map(({ text }) => noise(text))) + all.slice(to),
        text,
      ),
    );
    const expected = drawn.map((spans) =>
      places.reduceRight((all, place) => {
        const cover = spans.includes(place) ? "#" : masks.includes(place) ? "···" : all.slice(place.from, place.to);
        return all.slice(0, place.from) + cover + all.slice(place.to);
      }, DISTINCT),
    );
    assert.deepEqual(shown, expected);
    assert.deepEqual(
      [...text.replaceAll(" ", "")].filter((letter) => !shown.join("").includes(letter)),
      [],
    );
  }));

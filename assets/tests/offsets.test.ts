import assert from "node:assert/strict";
import { test } from "node:test";
import { offsetsIn } from "../src/state/offsets";
import { forSeeds } from "./support";

test("a span and its range hold the same text, whatever astral characters come before", () =>
  forSeeds(500, (random) => {
    const text = random.text(["a", "é", "\n", "🦊", "𝔸", "中"], 30);
    const points = [...text];
    const start = random.upTo(points.length);
    const end = start + random.upTo(points.length - start);
    const span = { from: points.slice(0, start).join("").length, to: points.slice(0, end).join("").length };
    assert.deepEqual(offsetsIn(text).toSpan({ start, end }), span);
    assert.deepEqual(offsetsIn(text).toRange(span), { start, end });
  }));

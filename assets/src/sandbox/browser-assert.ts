// Node's `assert` as it was ported to browsers, with what Node has changed since.
// @ts-expect-error: the package has no types.
import ported from "assert";
import { Unavailable } from "./watch";

const { equal, notEqual, deepEqual } = ported;
const unlessBothNaN =
  (compare: (...given: unknown[]) => void) =>
  (got: unknown, other: unknown, ...rest: unknown[]) =>
    Number.isNaN(got) && Number.isNaN(other) ? compare(0, 0, ...rest) : compare(got, other, ...rest);

function partialDeepStrictEqual() {
  throw new Unavailable("assert.partialDeepStrictEqual is not available in the browser");
}

Object.assign(ported.strict, { partialDeepStrictEqual });
export const assert = Object.assign(ported, {
  equal: unlessBothNaN(equal),
  notEqual: unlessBothNaN(notEqual),
  deepEqual: unlessBothNaN(deepEqual),
  partialDeepStrictEqual,
});

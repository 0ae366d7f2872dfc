// Between the editor's UTF-16 units and the API's code points.
import type { Schemas } from "../api/types";
import type { Span } from "./spans";

export function offsetsIn(text: string) {
  const pairs = [...text.matchAll(/[\ud800-\udbff][\udc00-\udfff]/g)].map((match) => match.index);
  const point = (unit: number) => unit - pairs.filter((pair) => pair < unit).length;
  const unit = (point: number) => point + pairs.filter((pair, before) => pair - before < point).length;
  return {
    toRange: ({ from, to }: Span) => ({ start: point(from), end: point(to) }),
    toSpan: <T extends Schemas["Range"]>({ start, end, ...rest }: T) => ({ ...rest, from: unit(start), to: unit(end) }),
  };
}

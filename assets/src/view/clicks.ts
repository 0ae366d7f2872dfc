// A button's click often moves the page, so the second click of a double-click would land on something else.
import { closest, consume } from "./dom";

// For buttons that are meant to be clicked several times in a row.
export const REPEATS = { "data-repeats": "" };

export function ignoreSecondClicks() {
  let first: Element | null = null;
  function onMouse(event: MouseEvent) {
    const target = closest(event, "button");
    if (event.type === "mousedown" && event.detail < 2) first = target;
    const isRepeat =
      first?.hasAttribute("data-repeats") && first.getAttribute("title") === target?.getAttribute("title");
    if (event.detail > 1 && first && !isRepeat) consume(event);
  }
  for (const type of ["mousedown", "click", "dblclick"] as const) addEventListener(type, onMouse, { capture: true });
}

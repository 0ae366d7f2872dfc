// The checks that the latest result fails, with what their runner said.
import type { EditorView } from "@codemirror/view";
import type { Schemas } from "../api/types";
import { proposalsOf } from "../state/review";
import { setVerdict, verdict } from "../state/verdict";
import { element, iconButton } from "../view/dom";

const entry = ({ label, output, line }: Schemas["FailedCheck"]) =>
  element(
    "li",
    {},
    element("code", {}, label),
    line ? element("span", { class: "lacuna-note" }, ` line ${line}`) : "",
    output.trim() ? element("pre", { tabindex: 0 }, output.trimEnd()) : "",
  );

export function verdictPanel(view: EditorView) {
  const dom = element("section", { class: "lacuna-verdict", "aria-label": "Failed checks", hidden: "" });
  const close = iconButton("✕", "Hide the failed checks", () => view.dispatch({ effects: setVerdict.of(null) }));
  let shown: unknown = null;

  function update() {
    const checks = view.state.field(verdict);
    if (checks === shown) return;
    shown = checks;
    const failures = checks?.failures ?? [];
    dom.hidden = !failures.length;
    if (!checks) return dom.replaceChildren();
    const hasEdits = proposalsOf(view.state).some(({ isSuggestion }) => !isSuggestion);
    const title = `${failures.length > 1 ? "These checks fail" : "This check fails"}${hasEdits ? ", even with the edits" : ""}:`;
    dom.replaceChildren(
      element("header", {}, element("b", {}, title), close),
      element("ul", {}, ...failures.map(entry)),
    );
  }

  return { dom, update };
}

// When the documents are saved, when other tabs are heard, and the warning for as long as saving fails.
import { UNSAVED_PREFIX } from "../state/leftovers";
import type { Workspace } from "../state/workspace";
import { element, setText } from "../view/dom";

const SAVE_AFTER_MILLISECONDS = 300;
const TRY_AGAIN_MILLISECONDS = 3000;

export class Autosave {
  readonly dom = element("div", { class: "lacuna-warning", role: "alert", hidden: "" });
  private timer?: number;

  constructor(
    private workspace: Workspace,
    tabs: BroadcastChannel,
  ) {
    tabs.onmessage = () => workspace.sync();
    addEventListener("storage", ({ key, newValue }) => newValue && key?.startsWith(UNSAVED_PREFIX) && workspace.sync());
    // A tab that the browser has frozen hears nothing.
    document.addEventListener("visibilitychange", () => (document.hidden ? workspace.save() : workspace.sync()));
    addEventListener("pagehide", () => workspace.leave());
    addEventListener("beforeunload", (event) => workspace.leave() || event.preventDefault());
  }

  update() {
    const { problem, unreadable, hasUnsaved } = this.workspace;
    const warning =
      problem && `Saving in this browser is off (${problem.replace(/\.$/, "")}); download what you want to keep.`;
    this.dom.hidden = !warning && !unreadable;
    setText(this.dom, warning ?? unreadable ?? "");
    if (hasUnsaved) this.timer ??= setTimeout(this.save, problem ? TRY_AGAIN_MILLISECONDS : SAVE_AFTER_MILLISECONDS);
  }

  private save = () => {
    this.timer = undefined;
    this.workspace.save();
  };
}

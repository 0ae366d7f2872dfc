// The list of documents, and the earlier versions of the one on show.
import { details } from "../state/details";
import { type StoredDocument, titleOf } from "../state/document";
import { formName } from "../state/source";
import { notify } from "../state/status";
import { type Version, goBackTo } from "../state/versions";
import { counted } from "../state/wording";
import type { Workspace } from "../state/workspace";
import { differenceNodes } from "../view/difference";
import { button, element, quiet, row, setText } from "../view/dom";
import { bind, labelled } from "../view/fields";
import { dialog } from "../view/layers";

const when = (time: number) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
const note = (...parts: string[]) => element("span", { class: "lacuna-note" }, parts.filter(Boolean).join(" · "));

export class Documents {
  readonly opener = button("", "Your documents", () => this.showList(), { class: "lacuna-title lacuna-opens" });
  private name = element("input", { type: "text", maxlength: 200, autocomplete: "off", onchange: () => this.fill() });
  private refreshName = bind(this.workspace, this.name, "name");
  private list = element("ul", { class: "lacuna-list" });
  private versions = element("ul", { class: "lacuna-list" });
  readonly dialogs = [
    dialog(
      "Documents",
      row(
        labelled("Name of this document", this.name),
        button("New document", "Start an empty document", () => this.leaving(() => this.workspace.create())),
      ),
      this.list,
    ),
    dialog("Earlier versions", note("Each shows what was changed after it."), this.versions),
  ] as const;

  constructor(
    private workspace: Workspace,
    private focusText: () => void,
  ) {}

  async showList() {
    await this.fill();
    this.dialogs[0].showModal();
  }

  async showVersions() {
    const all = await this.workspace.versions();
    const entries = all
      .map((version, at) => this.versionEntry(version, all[at + 1]?.text ?? this.workspace.state.sliceDoc()))
      .reverse();
    const none = element("li", {}, note("None yet. One is kept before edits are accepted and before text is deleted."));
    this.versions.replaceChildren(...(entries.length ? entries : [none]));
    this.dialogs[1].showModal();
  }

  update() {
    const { state } = this.workspace;
    const title = titleOf(state.field(details).name, state.sliceDoc(0, 400));
    setText(this.opener, title);
    this.name.placeholder = title;
    this.refreshName();
  }

  private async fill() {
    this.list.replaceChildren(...(await this.workspace.list()).map((document) => this.entry(document)));
  }

  private async leaving(action: () => unknown) {
    await action();
    for (const node of this.dialogs) node.close();
    this.focusText();
  }

  private entry({ id, savedAt, content }: StoredDocument) {
    const title = titleOf(content.details.name, content.text);
    const waiting = content.review.proposals.length;
    const remove = async () => {
      if (!confirm(`Delete “${title}” and its earlier versions? This cannot be undone.`)) return;
      await this.workspace.remove(id);
      await this.fill();
    };
    return element(
      "li",
      { "aria-current": `${id === this.workspace.id}` },
      quiet(title, "Open this document", () => this.leaving(() => this.workspace.switchTo(id))),
      note(
        when(savedAt),
        content.file?.name ? formName(content.file) : "",
        waiting ? `${counted(waiting, "edit")} to review` : "",
      ),
      button("Delete", "Delete this document", remove, { "aria-label": `Delete ${title}` }),
    );
  }

  private versionEntry(version: Version, later: string) {
    const { text, reason, savedAt } = version;
    const goBack = () => {
      goBackTo(this.workspace, version);
      notify(this.workspace, `Went back to ${when(savedAt)}. The later text is among the versions.`);
    };
    return element(
      "li",
      {},
      element("b", {}, reason),
      note(when(savedAt), counted(text.length, "character")),
      button("Go back", "Go back to this version", () => this.leaving(goBack)),
      element("pre", { tabindex: 0 }, ...differenceNodes(text, later)),
    );
  }
}

// Downloading and copying. UTF-8 is written here, so that it needs no server; other forms are the server's work.
import { encodeFile, unifiedDiff } from "../api/client";
import { details } from "../state/details";
import { type Editor, dispatchUndoStep } from "../state/editor";
import { markers } from "../state/gaps";
import { proposalsOf } from "../state/review";
import { formName, formOf, keptBreaks, setSourceFile, sourceFile, sourceOrText } from "../state/source";
import { notify } from "../state/status";
import { UNREACHABLE, counted, messageOf } from "../state/wording";
import { download } from "../view/dom";

// `extension()` is for text that came from no file.
export function savingActions(editor: Editor, extension: () => string) {
  const file = () => editor.state.field(sourceFile);
  const complain = (error: unknown) => notify(editor, messageOf(error), "error");

  function edited() {
    const { content, encoding } = sourceOrText(editor.state);
    return {
      name: fileName(),
      content,
      encoding,
      text: editor.state.sliceDoc(),
      kept_breaks: keptBreaks(editor.state),
    };
  }

  function fileName() {
    const name = editor.state.field(details).name.trim() || file()?.name || "draft";
    return name === file()?.name || /\.\w+$/.test(name) ? name : `${name}.${extension()}`;
  }

  // What leaves the page is the text, and not all that is on show.
  function report(done: string) {
    const [edits, gaps] = [proposalsOf(editor.state).length, editor.state.field(markers).length];
    const caveats = [
      edits ? `without the ${counted(edits, "edit")} that you have not accepted` : "",
      gaps ? `with ${counted(gaps, "unfilled [[gap]] marker")}` : "",
    ].filter(Boolean);
    notify(
      editor,
      `${[done, caveats.join(", and ")].filter(Boolean).join(", ")}.`,
      caveats.length ? "warning" : undefined,
    );
  }

  function saveUtf8(source = file()) {
    const form = formOf(source);
    const text = editor.state.sliceDoc().replaceAll("\n", form?.line_ends[0] ?? "\n");
    download(new Blob([form?.has_mark ? "\ufeff" : "", text]), fileName());
    report(`Downloaded ${fileName()}${source?.as_utf8 ? ` (${formName(source) || "UTF-8"})` : ""}`);
  }

  async function save() {
    const form = formOf(file());
    if (form?.encoding === "utf-8" && form.line_ends.length < 2) return saveUtf8();
    try {
      const sent = edited();
      download(await encodeFile(sent), sent.name);
      report(`Downloaded ${sent.name}`);
    } catch (error) {
      const isAway = messageOf(error) === UNREACHABLE;
      const action = () => {
        const converted = { ...sourceOrText(editor.state), as_utf8: true };
        // The next download would fail for the same character.
        if (!isAway) dispatchUndoStep(editor, { effects: setSourceFile.of(converted) });
        saveUtf8(converted);
      };
      const cause = isAway
        ? "The Lacuna server, which writes this file's own form, cannot be reached."
        : messageOf(error).replace(/, so nothing was written;.*/, ".");
      notify(editor, cause, "error", { label: "Download as UTF-8", action });
    }
  }

  async function copy(text: string, done: string) {
    if (!navigator.clipboard) throw new Error("The browser allows copying only on localhost or HTTPS; use Download.");
    await navigator.clipboard.writeText(text);
    report(done);
  }

  async function copyDiff() {
    const diff = await unifiedDiff(edited());
    return diff ? copy(diff, "Copied the diff") : notify(editor, "There is no diff yet; accept an edit first.");
  }

  return {
    download: save,
    copy: () => copy(editor.state.sliceDoc(), "Copied the text").catch(complain),
    copyDiff: () => copyDiff().catch(complain),
  };
}

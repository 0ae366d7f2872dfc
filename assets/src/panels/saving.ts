// Downloading and copying. Plain UTF-8 needs no server; notebooks and other forms are the server's work.
import { encodeFile, unifiedDiff } from "../api/client";
import type { SourceFile } from "../api/types";
import { type Editor, dispatchUndoStep } from "../state/editor";
import { markers } from "../state/gaps";
import { downloadName, editedFile, writtenHere } from "../state/outgoing";
import { proposalsOf } from "../state/review";
import { formName, isNotebook, setSourceFile, sourceOrText } from "../state/source";
import { type Offer, notify } from "../state/status";
import { UNREACHABLE, counted, messageOf } from "../state/wording";
import { download } from "../view/dom";

// `extension()` is for text that came from no file.
export function savingActions(editor: Editor, extension: () => string) {
  const fileName = () => downloadName(editor.state, extension());
  const complain = (error: unknown) => notify(editor, messageOf(error), "error");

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

  async function save(file = sourceOrText(editor.state)) {
    const [{ state }, name] = [editor, fileName()];
    try {
      const content = writtenHere(state, file) ?? (await encodeFile(editedFile(state, name, file)));
      // With no type, Chromium would save Makefile as Makefile.txt.
      download(new Blob([content], { type: "application/octet-stream" }), name);
      report(`Downloaded ${name}${file.as_utf8 ? ` (${formName(file)})` : ""}`);
    } catch (error) {
      const isAway = messageOf(error) === UNREACHABLE;
      const cause = isAway
        ? `The Lacuna server, which writes ${isNotebook(file) ? "notebooks" : "this file's own form"}, cannot be reached.`
        : messageOf(error).replace(/, so nothing was written;.*/, ".");
      notify(editor, cause, "error", isNotebook(file) && !/cannot hold/.test(cause) ? asText : asUtf8(isAway));
    }
  }

  const asUtf8 = (isOnce: boolean): Offer => ({
    label: "Download as UTF-8",
    action() {
      const converted: SourceFile = { ...sourceOrText(editor.state), as_utf8: true };
      // The next download would fail for the same character.
      if (!isOnce) dispatchUndoStep(editor, { effects: setSourceFile.of(converted) });
      return save(converted);
    },
  });

  // So that the writing can leave the page even when its notebook cannot.
  const asText: Offer = {
    label: "Download the text alone",
    action() {
      const name = `${fileName()}.txt`;
      download(new Blob([editor.state.sliceDoc()]), name);
      report(`Downloaded the text alone as ${name}, which is not the notebook`);
    },
  };

  async function copy(text: string, done: string) {
    if (!navigator.clipboard) throw new Error("The browser allows copying only on localhost or HTTPS; use Download.");
    await navigator.clipboard.writeText(text);
    report(done);
  }

  async function copyDiff() {
    const diff = await unifiedDiff(editedFile(editor.state, fileName()));
    return diff ? copy(diff, "Copied the diff") : notify(editor, "There is no diff yet; accept an edit first.");
  }

  return {
    download: () => save(),
    copy: () => copy(editor.state.sliceDoc(), "Copied the text").catch(complain),
    copyDiff: () => copyDiff().catch(complain),
  };
}

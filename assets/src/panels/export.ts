// A run as one web page that needs nothing else.
import type { RunRecord } from "../state/record";
import { replayOf } from "../state/replay";
import { download } from "../view/dom";
import page from "./replay.html";

export function exportReplay(record: RunRecord) {
  // No "<" is left to end the script element.
  const run = JSON.stringify(replayOf(record)).replaceAll("<", "\\u003c");
  download(new Blob([page.replace(">RUN<", () => `>${run}<`)], { type: "text/html" }), "lacuna-run.html");
}

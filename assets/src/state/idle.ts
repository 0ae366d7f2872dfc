// While the user is idle, the server reads the text around the gaps, so that Fill can start writing at once.
import type { EditorState } from "@codemirror/state";
import { isRunning } from "./overlay";
import { openGaps } from "./status";

export const IDLE_MILLISECONDS = 700;

export interface IdleHost {
  // What Fill would send now, if the models that it names are ready.
  request(): object | undefined;
  read(request: object, signal: AbortSignal): Promise<unknown>;
}

export class IdleReader {
  private timer?: ReturnType<typeof setTimeout>;
  private controller?: AbortController;
  private read = "";

  constructor(
    private editor: { readonly state: EditorState },
    private host: IdleHost,
  ) {}

  // A reading that is under way goes on, since a Fill that starts now would have to do it too.
  update() {
    clearTimeout(this.timer);
    if (isRunning(this.editor.state)) this.read = "";
    else this.timer = setTimeout(() => this.readNow(), IDLE_MILLISECONDS);
  }

  // For when the text has changed, and the reading is of no use.
  stop() {
    this.controller?.abort();
    this.read = "";
  }

  // Nobody asked for this, so a failure is left for Fill itself to report.
  private readNow() {
    const request = openGaps(this.editor.state).length ? this.host.request() : undefined;
    const key = JSON.stringify(request);
    if (!request || key === this.read) return;
    this.stop();
    this.read = key;
    this.host.read(request, (this.controller = new AbortController()).signal).catch(() => undefined);
  }
}

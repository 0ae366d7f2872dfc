// Runs checks in a worker, in a frame that has no origin and may load nothing. So the code that is checked
// has no network, no storage and no way to the page.
import frameSource from "embedded:frame";
import workerSource from "embedded:worker";
import { messageOf } from "../state/wording";
import { element } from "../view/dom";
import type { Files, Report, ToFrame, Trial, Trials } from "./protocol";

const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:; worker-src data:";
const PYTHON_FILES = [
  ...["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"],
  "runner.zip",
];
const START_SECONDS = 100;

export class Sandbox {
  private frame?: HTMLIFrameElement;
  // Of the worker that is ready.
  private language?: string;
  private files?: Files;

  constructor(private pythonFile: (name: string) => Promise<ArrayBuffer>) {}

  async run({ language, trials, spare_seconds }: Trials, signal: AbortSignal) {
    const reports: Report[] = [];
    for (const trial of trials) {
      const obstacle = await this.start(language, trial, signal).catch(messageOf);
      signal.throwIfAborted();
      reports.push(obstacle ? { obstacle } : await this.report(trial, spare_seconds, signal));
    }
    return reports;
  }

  // Nothing that one run's code has left behind can reach the next, or go on running.
  close() {
    this.frame?.remove();
    this.frame = this.language = undefined;
  }

  private async report(trial: Trial, spareSeconds: number, signal: AbortSignal): Promise<Report> {
    const report = await this.ask({ trial }, trial.seconds + spareSeconds, signal);
    if (report && !report.obstacle) return report;
    this.language = undefined;
    return report ?? { ran_out: true };
  }

  // Gives the reason, if it cannot.
  private async start(language: string, first: Trial, signal: AbortSignal) {
    if (this.language === language) return;
    const files = language === "python" ? (this.files ??= await this.loadPython()) : null;
    signal.throwIfAborted();
    if (!this.frame) {
      const srcdoc = `<meta http-equiv="Content-Security-Policy" content="${POLICY}"><script>${frameSource}</script>`;
      const frame = (this.frame = element("iframe", { sandbox: "allow-scripts", hidden: "", title: "Checks", srcdoc }));
      await new Promise((resolve) => (frame.addEventListener("load", resolve), document.body.append(frame)));
    }
    this.send({ source: workerSource });
    const report = await this.ask({ files, first }, START_SECONDS, signal);
    if (!report || report.obstacle)
      return `this browser could not start the sandbox (${report?.obstacle ?? "no answer"})`;
    this.language = language;
  }

  private async loadPython() {
    const named = PYTHON_FILES.map(async (name) => [name, await this.pythonFile(name)] as const);
    return Object.fromEntries(await Promise.all(named));
  }

  private send(message: ToFrame) {
    this.frame?.contentWindow?.postMessage(message, "*");
  }

  // Gives nothing if the time runs out.
  private ask(message: ToFrame, seconds: number, signal: AbortSignal) {
    const done = new AbortController();
    return new Promise<Report | undefined>((resolve, reject) => {
      const timer = setTimeout(resolve, 1000 * seconds);
      done.signal.addEventListener("abort", () => clearTimeout(timer));
      signal.addEventListener("abort", () => reject(signal.reason), { signal: done.signal });
      const onMessage = ({ data, source }: MessageEvent) => {
        if (source === this.frame?.contentWindow && typeof data === "string" && data.startsWith("{"))
          Promise.resolve(data)
            .then(JSON.parse)
            .then(resolve, () => {});
      };
      addEventListener("message", onMessage, { signal: done.signal });
      this.send(message);
    }).finally(() => done.abort());
  }
}

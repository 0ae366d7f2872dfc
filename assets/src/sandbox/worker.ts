// Runs trials, inside the sandboxed frame. It has no network, so Python's files come to it in a message.
import { runJavaScript } from "./javascript";
import type { Files, ToWorker, Trial } from "./protocol";

interface Pyodide {
  runPython(code: string): (request: string) => string;
}

const answer: (report: string) => void = self.postMessage.bind(self);

function noPackage(name: string) {
  throw new Error(`Cannot find ${name}`);
}

async function python(files: Files) {
  const text = (name: string) => new TextDecoder().decode(files[name]);
  const imported = (name: string) => import(URL.createObjectURL(new Blob([text(name)], { type: "text/javascript" })));
  const ownFetch = self.fetch;
  self.fetch = async (url) =>
    new Response(files[String(url).split("/").at(-1) ?? ""], { headers: { "Content-Type": "application/wasm" } });
  const pyodide: Pyodide = await (
    await imported("pyodide.mjs")
  ).loadPyodide({
    indexURL: "https://pyodide.invalid/",
    createPyodideModule: (await imported("pyodide.asm.mjs")).default,
    lockFileContents: text("pyodide-lock.json"),
    stdout: () => {},
    stderr: () => {},
  });
  self.fetch = ownFetch;
  const run = pyodide.runPython(
    `__name__ = "runner"\nimport sys\nsys.modules["runner"] = sys.modules["__main__"]\n${text("python_runner.py")}\nanswer`,
  );
  return (trial: Trial) => run(JSON.stringify(trial));
}

let run = (trial: Trial) => JSON.stringify(runJavaScript(trial, noPackage));

self.addEventListener("unhandledrejection", (event) => event.preventDefault());
self.addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  try {
    if ("trial" in data) return answer(run(data.trial));
    if (data.files) run = await python(data.files);
    answer("{}");
  } catch (error) {
    answer(JSON.stringify({ obstacle: String(error).slice(0, 200) }));
  }
});

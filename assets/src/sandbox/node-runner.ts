// The command's runner for JavaScript: a trial in and a report out, a line each. The first line only starts it.
import assert from "node:assert";
import { mkdtempSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { runJavaScript } from "./javascript";
import type { Trial } from "./protocol";

const home = process.cwd();

function answer(report: object) {
  const bytes = Buffer.from(`${JSON.stringify(report)}\n`);
  for (let sent = 0; sent < bytes.length;) sent += writeSync(1, bytes, sent);
}

function onUncaught(note: (error: unknown) => void) {
  process.removeAllListeners("uncaughtException").on("uncaughtException", note);
}

async function serve() {
  let hasStarted = false;
  for await (const line of createInterface({ input: process.stdin })) {
    const trial: Trial = JSON.parse(line);
    const load = createRequire(join(trial.folders?.[0] ?? home, "document.js"));
    // The user's own modules may keep state.
    for (const name of Object.keys(load.cache)) if (!name.includes("node_modules")) delete load.cache[name];
    process.chdir(mkdtempSync(join(home, "trial-")));
    answer(hasStarted ? await runJavaScript(trial, { assert, load, onUncaught }) : {});
    hasStarted = true;
  }
}

// What the code prints must not be taken for a report.
Object.defineProperty(process, "stdout", { value: process.stderr });
serve().finally(() => process.exit());

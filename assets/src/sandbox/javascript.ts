// Runs a script that editor/verify/javascript.py wrote: in the page's worker, or in Node for the command.
import type { Report, Trial } from "./protocol";
import { Suites } from "./suites";
import { type Place, Unavailable, Untrue, Watch } from "./watch";

// What differs between the two places.
export interface Host {
  assert: { strict: object; deepStrictEqual(got: unknown, wanted: unknown): void };
  // The `require` for any other module.
  load(name: string): unknown;
  // Tells `note` of each error that nothing catches.
  onUncaught(note: (error: unknown) => void): void;
}

type Timer = ReturnType<typeof setTimeout>;

const AsyncFunction = (async () => {}).constructor as FunctionConstructor;
const isPromise = (value: unknown) => typeof (value as Promise<unknown> | undefined)?.then === "function";

export async function runJavaScript(trial: Trial, host: Host): Promise<Report> {
  const [watch, started] = [new Watch(trial), Date.now()];
  const timers = new Timers(watch);
  const suites = new Suites(watch, host.assert, timers.inTime);
  const [jest, nodeTest] = [suites.jest, suites.nodeTest];
  const own: Record<string, unknown> = {
    assert: host.assert,
    "assert/strict": host.assert.strict,
    test: nodeTest,
    "@jest/globals": jest,
    vitest: jest,
  };

  function require(name: string) {
    try {
      return (name !== "test" && own[name.replace(/^node:/, "")]) || host.load(name);
    } catch {
      throw new Unavailable(`the package ${name} is not available to checks`);
    }
  }

  // Gives a promise only if the statement does, so that the others run without a pause between them.
  function step(place: Place, run: () => unknown) {
    const end = (result: unknown) =>
      watch.end(...(result === false && !place.isSetup ? [new Untrue("gives false")] : []));
    if (watch.ranOut) return;
    watch.begin(place);
    try {
      const result = run();
      if (isPromise(result)) return timers.inTime(result).then(end, (error) => watch.end(error));
      end(result);
    } catch (error) {
      watch.end(error);
    }
  }

  const module = { exports: {} };
  const softly = (holds: unknown) => void (holds || watch.note(new Untrue("is not true")));
  const given = {
    ...{ __at: watch.at, __step: step, __same: same(host), __default: defaultOf },
    ...{ assert: host.assert, require, module, exports: module.exports, ...jest, ...timers.globals },
    console: new Proxy({}, { get: (_, name) => (name === "assert" ? softly : () => {}) }),
  };
  let script: (...values: unknown[]) => unknown;
  try {
    // In a function of its own, so that it may declare these names itself.
    script = new AsyncFunction(...Object.keys(given), `await (async () => {${trial.program}\n})()`) as typeof script;
  } catch (error) {
    return { obstacle: `the code cannot be run as a plain script (${String(error)})` };
  }
  host.onUncaught(watch.note);
  await timers.inTime(script(...Object.values(given))).catch((error) => watch.abandon(error));
  await suites.run().catch((error) => watch.abandon(error));
  await step({ label: "what the code leaves for later", isSetup: true }, () => timers.drained());
  timers.clear();
  return {
    checks: watch.checks,
    steps: watch.mostSteps,
    seconds: (Date.now() - started) / 1000,
    ran_out: watch.ranOut,
  };
}

// In the Checks box, `==` between values compares what arrays and objects hold. As with `===`, 0 equals -0.
const same = (host: Host) => (got: unknown, wanted: unknown) =>
  got === wanted || host.assert.deepStrictEqual(got, wanted);

function defaultOf(loaded: { __esModule?: boolean; [Symbol.toStringTag]?: string; default?: unknown }) {
  return loaded.__esModule || loaded[Symbol.toStringTag] === "Module" ? loaded.default : loaded;
}

// An assertion in a timer counts too, so the run waits for them. None outlives it.
class Timers {
  private waiting = new Set<Timer>();
  private repeating = new Set<Timer>();

  constructor(private watch: Watch) {}

  globals = {
    setTimeout: (run: (...given: unknown[]) => void, delay?: number, ...given: unknown[]) => {
      const timer: Timer = setTimeout(() => (this.waiting.delete(timer), this.guarded(run, given)), delay);
      this.waiting.add(timer);
      return timer;
    },
    setInterval: (run: (...given: unknown[]) => void, delay?: number, ...given: unknown[]) => {
      const timer = setInterval(() => this.guarded(run, given), delay);
      this.repeating.add(timer);
      return timer;
    },
    clearTimeout: (timer: Timer) => (this.waiting.delete(timer), clearTimeout(timer)),
  };

  inTime = (work: unknown) =>
    new Promise((resolve, reject) => {
      const giveUp = () => ((this.watch.ranOut = true), reject(new Untrue("does not finish")));
      const timer = setTimeout(giveUp, this.watch.deadline - Date.now());
      Promise.resolve(work)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });

  // At least one turn passes, in which a promise that nobody awaits is reported.
  async drained() {
    const turn = () => new Promise((resolve) => setTimeout(resolve));
    const spare = 50;
    do await turn();
    while (this.waiting.size && Date.now() < this.watch.deadline - spare);
    await turn();
    if (this.waiting.size) throw new Unavailable("a timer is still waiting when the time for checks ends");
  }

  clear() {
    this.waiting.forEach((timer) => clearTimeout(timer));
    this.repeating.forEach((timer) => clearInterval(timer));
  }

  private guarded(run: (...given: unknown[]) => void, given: unknown[]) {
    try {
      run(...given);
    } catch (error) {
      this.watch.note(error);
    }
  }
}

// The common forms in which Jest and node:test declare tests. The matchers and the mocks are Jest's own.
import { expect } from "expect";
import { fn, spyOn } from "jest-mock";
import { Skipped, Unavailable, Untrue, type Watch } from "./watch";

type Body = (...given: unknown[]) => unknown;
type Hook = "beforeAll" | "afterAll" | "beforeEach" | "afterEach";
type Mode = { skip?: unknown; todo?: unknown; only?: unknown };
// A test has a body, and a group has members.
type Entry = { name: string; mode: Mode; body?: Body; members?: Entry[]; hooks: Record<Hook, Body[]>; parent?: Entry };

const entry = (name: string, mode: Mode, parent?: Entry): Entry => ({
  name,
  mode,
  parent,
  hooks: { beforeAll: [], afterAll: [], beforeEach: [], afterEach: [] },
});
const lineage = (own?: Entry): Entry[] => (own ? [...lineage(own.parent), own] : []);
const hasOnly = (own: Entry): boolean => Boolean(own.mode.only) || (own.members ?? []).some(hasOnly);

// Whatever else the real object has is a reason not to check, and never a failure.
function partly<Known extends object>(name: string, known: Known) {
  return new Proxy(known, {
    get(_, key) {
      if (key in known || typeof key === "symbol" || ["then", "__esModule"].includes(key))
        return Reflect.get(known, key);
      throw new Unavailable(`${name}.${key} is not available to checks`);
    },
  });
}

const snapshot = () => {
  throw new Unavailable("snapshots are not available to checks");
};
expect.extend({ toMatchSnapshot: snapshot, toMatchInlineSnapshot: snapshot, toThrowErrorMatchingSnapshot: snapshot });

export class Suites {
  private root: Entry = { ...entry("", {}), members: [] };
  private current = this.root;
  private declaring: unknown[] = [];

  constructor(
    private watch: Watch,
    private assert: object,
    // Rejects once the trial's time is up.
    private inTime: (work: unknown) => Promise<unknown>,
  ) {}

  // Jest's globals, which `@jest/globals` and `vitest` also export.
  get jest() {
    const test = this.declarer((body) => (body.length ? () => this.untilDone(body) : body), false);
    const hooks = this.hooks((body) => (body.length ? () => this.untilDone(body) : body));
    const mocks = partly("jest", { fn, spyOn });
    const describe = this.declarer((body) => body, true);
    return { test, it: test, xit: test.skip, xtest: test.skip, describe, expect, jest: mocks, ...hooks };
  }

  get nodeTest() {
    // There, `only` has no effect without a flag.
    const asNode = (own: ReturnType<Suites["declarer"]>) => Object.assign(own, { only: own });
    const test = asNode(this.declarer((body) => () => this.withContext(body), false));
    const describe = asNode(this.declarer((body) => body, true));
    const { beforeAll: before, afterAll: after, ...each } = this.hooks((body) => () => this.withContext(body));
    const mock = partly("mock", {});
    return Object.assign(test, { test, it: test, describe, suite: describe, before, after, mock, ...each });
  }

  async run() {
    await this.inTime(Promise.all(this.declaring));
    await this.runGroup(this.root, []);
  }

  private hooks(adapt: (body: Body) => Body) {
    const hook = (name: Hook) => (body: Body) => void this.current.hooks[name].push(adapt(body));
    const [beforeAll, afterAll] = [hook("beforeAll"), hook("afterAll")];
    return { beforeAll, afterAll, beforeEach: hook("beforeEach"), afterEach: hook("afterEach") };
  }

  private declarer(adapt: (body: Body) => Body, isGroup: boolean) {
    const declare = (mode: Mode, given: unknown[], isAdapted = false) => {
      const body = given.find((each): each is Body => typeof each === "function");
      const { skip, todo } = (given.find((each) => typeof each === "object") ?? {}) as Mode;
      const name = typeof given[0] === "string" ? given[0] : (body?.name ?? "");
      const own = entry(name, { skip, todo, ...mode }, this.current);
      this.current.members!.push(own);
      if (!isGroup) return void (own.body = body && (isAdapted ? body : adapt(body)));
      own.members = [];
      this.current = own;
      try {
        this.declaring.push(body?.());
      } finally {
        this.current = own.parent!;
      }
    };
    const withMode = (mode: Mode) =>
      Object.assign((...given: unknown[]) => declare(mode, given), {
        each: (rows: unknown[]) => (name: string, body: Body) => {
          if ("raw" in rows) throw new Unavailable("a table in a template is not available to checks");
          rows.forEach((row, at) => {
            const values = rows.every(Array.isArray) ? (row as unknown[]) : [row];
            const takesDone = !isGroup && body.length > values.length;
            const run = () => (takesDone ? this.untilDone((done) => body(...values, done)) : body(...values));
            declare(mode, [`${name} (row ${at + 1})`, run], true);
          });
        },
      });
    const failing = () => {
      throw new Unavailable("test.failing is not available to checks");
    };
    const modes = { skip: withMode({ skip: true }), todo: withMode({ todo: true }), only: withMode({ only: true }) };
    return Object.assign(withMode({}), modes, { concurrent: withMode({}), failing });
  }

  private untilDone(body: Body) {
    return new Promise<void>((resolve, reject) => {
      Promise.resolve(body((error: unknown) => (error ? reject(error) : resolve()))).catch(reject);
    });
  }

  // A subtest counts as a part of its test.
  private async withContext(body: Body) {
    const subtests: Promise<unknown>[] = [];
    const afters: Body[] = [];
    let isSkipped = false;
    const test = (...given: unknown[]) => {
      const own = given.find((each): each is Body => typeof each === "function");
      const { skip, todo } = (given.find((each) => typeof each === "object") ?? {}) as Mode;
      const run = async () => own && !skip && !todo && (await this.withContext(own));
      const note = (error: unknown) => error instanceof Skipped || this.watch.note(error);
      subtests.push((subtests.at(-1) ?? Promise.resolve()).then(run).catch(note));
      return subtests.at(-1);
    };
    const skip = () => void (isSkipped = true);
    const after = (own: Body) => void afters.push(own);
    const context = partly("t", { test, skip, todo: skip, after, diagnostic() {}, assert: this.assert });
    try {
      await (body.length > 1 ? this.untilDone((done) => body(context, done)) : body(context));
      await Promise.all(subtests);
    } finally {
      for (const own of afters) await own(context);
    }
    if (isSkipped) throw new Skipped();
  }

  // `broken` holds what the set-up of a group around it threw.
  private async runGroup(group: Entry, broken: unknown[]) {
    const isOff = lineage(group).some(({ mode }) => mode.skip || mode.todo);
    const errors = [...broken, ...(isOff ? [] : await this.errorsOf(group.hooks.beforeAll))];
    for (const member of group.members!) {
      if (!this.watch.ranOut) await (member.members ? this.runGroup(member, errors) : this.runTest(member, errors));
    }
    if (this.watch.ranOut || isOff) return;
    this.watch.begin({ label: `the end of ${group.name || "the tests"}`, isSetup: true });
    this.watch.end(...(await this.errorsOf(group.hooks.afterAll)));
  }

  private async runTest(test: Entry, broken: unknown[]) {
    const around = lineage(test);
    this.watch.begin({ label: around.flatMap(({ name }) => name || []).join(" > ") || "a test" });
    const isPassedOver = hasOnly(this.root) && !around.some(({ mode }) => mode.only);
    if (!test.body || isPassedOver || around.some(({ mode }) => mode.skip || mode.todo))
      return this.watch.end(new Skipped());
    expect.extractExpectedAssertionsErrors();
    const errors = [
      ...broken,
      ...(await this.errorsOf([...around.flatMap(({ hooks }) => hooks.beforeEach), test.body])),
    ];
    errors.push(...expect.extractExpectedAssertionsErrors().map(({ error }) => new Untrue(error.message)));
    errors.push(...(await this.errorsOf(around.toReversed().flatMap(({ hooks }) => hooks.afterEach))));
    this.watch.end(...errors);
  }

  private async errorsOf(bodies: Body[]) {
    try {
      for (const body of bodies) await this.inTime(body());
      return [];
    } catch (error) {
      return [error];
    }
  }
}

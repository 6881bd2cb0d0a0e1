// Runs in a Vitest worker. Vitest goes through a worker's files in a loop that resets modules and mocks for each, so
// this runner keeps adding a file to that list, and names it only when diffcatch has. Version 3 hides the list, and
// there the runner makes the same loop itself.
import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import * as vitest from "vitest";
import jobs from "./job.cjs";
import { Leftovers, trackTimers } from "./leftovers.cjs";
import { Line } from "./line.cjs";
import marks from "./marks.cjs";
import { Run } from "./run.cjs";
import settings from "./settings.cjs";
import { Modules } from "./vitest-modules.mjs";
import { Renewal } from "./vitest-renewal.cjs";

const scope = /** @type {any} */ (globalThis);
const state = scope.__vitest_worker__;
const line = Line.to(`${settings.address}.worker`);
const legacyRunners = "vitest/runners";
/** @type {any} */
const Base = /** @type {any} */ (vitest).TestRunner ?? (await import(legacyRunners)).VitestTestRunner;
const [nextTurn, memoryInUse] = [setImmediate, process.memoryUsage.rss];
const MOST_MEMORY = 1 << 30;

/** @type {any[]} */
let unhandled = [];
const hasDom = state.environment.name !== "node";
let dirty = hasDom;
/** Vitest has no way to drop one of these. */
let hasSerializer = false;

/** Nothing is reported to Vitest's main process, which would take longer than most runs. */
function muteReports() {
  const { rpc } = state;
  const ignore = async () => {};
  /** @type {Record<string | symbol, Function>} */
  const own = {
    ...Object.fromEntries(
      [
        "onQueued",
        "onCollected",
        "onTaskUpdate",
        "onUserConsoleLog",
        "snapshotSaved",
        "onTestModuleDependencies",
        "onCancel",
      ].map((name) => [name, ignore]),
    ),
    onTaskAnnotate: async (/** @type {string} */ _, /** @type {unknown} */ annotation) => annotation,
    onTaskArtifactRecord: async (/** @type {string} */ _, /** @type {unknown} */ artifact) => artifact,
    onUnhandledError: (/** @type {any} */ error) =>
      unhandled.push(typeof error === "object" ? error : { message: String(error) }),
    // The worker would go on using these for as long as it lives.
    fetchWarmModules: async (/** @type {unknown[]} */ ...args) => {
      const modules = Object.entries((await rpc.fetchWarmModules(...args)) ?? {});
      return Object.fromEntries(modules.filter(([, { file }]) => !settings.targets.includes(file)));
    },
  };
  state.rpc = new Proxy(rpc, { get: (target, name) => (Object.hasOwn(own, name) ? own[name] : target[name]) });
}

/**
 * Hooks that a library adds as it loads, such as Testing Library's clean-up. It loads only once.
 * @type {[Function, unknown[]][]}
 */
const libraryHooks = [];

function watchRegistrations() {
  /** @type {(owner: any, name: string, note: (register: Function, args: unknown[]) => void) => void} */
  const watch = (owner, name, note) => {
    if (!owner[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (register, self, args) => (note(register, args), Reflect.apply(register, self, args)),
    });
  };
  for (const name of ["extend", "addSnapshotSerializer", "addEqualityTesters"]) watch(vitest.expect, name, () => (dirty = true));
  watch(vitest.expect, "addSnapshotSerializer", () => (hasSerializer = true));
  for (const name of ["beforeAll", "beforeEach", "afterEach", "afterAll"]) {
    watch(scope, name, (register, args) => {
      if (marks.caller().includes("/node_modules/")) libraryHooks.push([register, args]);
    });
  }
}

export default class extends Base {
  /** @type {Run | undefined} */
  #run;
  /** @type {Modules | undefined} */
  #modules;
  /** @type {Leftovers | undefined} */
  #leftovers;
  /** @type {Renewal | undefined} */
  #renewal;
  // A vm pool gives a file its context before the runner is made.
  #loops = /^(forks|threads)$/.test(state.ctx.pool);
  /** The files of this runner's own loop. @type {{filepath: string}[] | undefined} */
  #ownFiles;
  #closed = false;
  #stopTimers = trackTimers(globalThis);

  /** @param {any} config */
  constructor(config) {
    super(config);
    muteReports();
    watchRegistrations();
    marks.watchReads();
    marks.install(globalThis);
    jobs.install(globalThis);
    process.env.TMPDIR = settings.temp;
  }

  async onBeforeCollect() {
    if (this.#closed) return;
    if (this.#loops && !state.evaluatedModules && !this.#ownFiles) return this.#loop();
    const files = this.#ownFiles ?? state.ctx.files;
    const spec = files.at(-1);
    await this.#finish();
    this.#modules ??= new Modules(state, this.__vitest_executor);
    this.#renewal ??= new Renewal(vitest, hasDom);
    this.#leftovers ??= new Leftovers();
    let order = await line.receive();
    if (order?.event === "renew") {
      line.send("renewed", { done: await this.#renew().catch(() => false) });
      order = await line.receive();
    }
    this.#closed = order?.event !== "run";
    if (!order || this.#closed) return void line.socket.destroy();
    if (this.#loops) {
      spec.filepath = state.filepath = order.file;
      files.push({ ...spec });
      vitest.vi.resetModules();
      scope.__vitest_mocker__.reset();
    }
    this.#modules.forget(order.changed);
    this.#run = new Run(/** @type {any} */ (order), line);
  }

  async #renew() {
    this.#stopTimers();
    if (hasSerializer || this.#modules?.hadLibraries || !(await this.#renewal?.renew(/** @type {Leftovers} */ (this.#leftovers))))
      return false;
    this.#leftovers = new Leftovers();
    this.#modules?.startOver();
    this.#earlierHooks = [];
    libraryHooks.length = 0;
    dirty = hasDom;
    return true;
  }

  async #loop() {
    const { startTests } = await import(createRequire(import.meta.resolve("vitest")).resolve("@vitest/runner"));
    this.#ownFiles = [{ filepath: state.filepath }];
    for (const file of this.#ownFiles) {
      for (const id of state.moduleCache.keys()) if (id.startsWith("mock:")) state.moduleCache.delete(id);
      await startTests([file], this);
      vitest.vi.resetConfig();
      vitest.vi.restoreAllMocks();
    }
  }

  /**
   * @param {string} path
   * @param {string} source
   */
  importFile(path, source) {
    if (this.#closed) return undefined;
    if (source === "collect") for (const [register, args] of this.#earlierHooks) register(...args);
    return super.importFile(path, source);
  }

  /** @type {typeof libraryHooks} */
  #earlierHooks = [];

  /** @param {any[]} files */
  onBeforeRunFiles(files) {
    /** @type {(task: any, above: string) => boolean} */
    const admit = (task, above) => {
      const wanted = task.tasks
        ? task.tasks
            .map((/** @type {any} */ child) => admit(child, task.filepath ? "" : `${above}${task.name} > `))
            .includes(true)
        : this.#run?.admit(task, above + task.name);
      if (!wanted && task.tasks?.length !== 0) task.mode = "skip";
      return !!wanted;
    };
    admit(files[0], "");
    return super.onBeforeRunFiles?.(files);
  }

  /** @param {any} suite */
  onBeforeRunSuite(suite) {
    if (this.#run?.decided) suite.mode = "skip";
    return super.onBeforeRunSuite(suite);
  }

  /** @param {any} test */
  onBeforeRunTask(test) {
    if (this.#run?.decided) test.mode = "skip";
    else if (test.mode === "run" || test.mode === "queued") this.#run?.start(test);
    return super.onBeforeRunTask(test);
  }

  /** @param {any} test */
  onAfterRunTask(test) {
    this.#end(test);
    return super.onAfterRunTask(test);
  }

  /** @param {any} test */
  #end(test) {
    const { state: result, errors } = test.result ?? {};
    this.#run?.end(test, result === "pass" ? "passed" : result === "fail" ? "failed" : "skipped", errors?.[0]);
  }

  /** @param {any[]} files */
  async onAfterRunFiles(files) {
    /** @param {any} task */
    const conclude = (task) => {
      if (!task.tasks) return this.#end(task);
      task.tasks.forEach(conclude);
      if (task.result?.errors?.length) this.#run?.fail(task.result.errors[0]);
    };
    conclude(files[0]);
    await super.onAfterRunFiles(files);
    if (this.#loops) return;
    await this.#finish();
    line.socket.end();
  }

  async #finish() {
    const run = this.#run;
    if (!run || !this.#modules) return;
    vitest.vi.useRealTimers();
    // An unhandled rejection is raised only after the turn in which it came about.
    await nextTurn();
    vitest.vi.unstubAllGlobals().unstubAllEnvs();
    const { digests, native } = this.#modules.inspect();
    // What a library has put in place as it loaded has to stay, as the library does.
    if (!native) this.#stopTimers();
    run.endJob();
    dirty = native || !this.#leftovers?.undo() || dirty;
    scope.document?.body?.replaceChildren();
    this.#earlierHooks = [...libraryHooks];
    run.finish({ digests, unhandled, dirty, spent: !this.#loops || memoryInUse() > MOST_MEMORY });
    [this.#run, unhandled] = [undefined, []];
  }
}

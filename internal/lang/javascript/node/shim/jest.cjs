// Starts the project's own Jest, and takes over where it would run the test files. Each run then gets what a file
// gets in Jest: a new environment and new modules, in a process that has run others.
"use strict";

const { createRequire } = require("node:module");
const shortcuts = require("./jest-shortcuts.cjs");
const jobs = require("./job.cjs");
const { Leftovers, trackTimers } = require("./leftovers.cjs");
const { Line } = require("./line.cjs");
const marks = require("./marks.cjs");
const { Run, describe } = require("./run.cjs");
const settings = require("./settings.cjs");

marks.watchReads();
const fromCore = createRequire(createRequire(require.resolve("jest")).resolve("@jest/core"));
const Runner = fromCore("jest-runner").default;
const fromRunner = createRequire(fromCore.resolve("jest-runner"));
const runTests = Runner.prototype.runTests;
const line = Line.to(settings.address);

/** @type {any[]} */
let configs = [];
/** @type {Run | undefined} */
let run;
let dirty = false;
let stopTimers = () => {};
/** @type {Leftovers | undefined} */
let leftovers;

/**
 * Is shown every test file before any global set-up runs.
 * @param {any[]} tests
 * @param {any} globalConfig
 */
async function announce(tests, globalConfig) {
  configs = [...new Set(tests.map((test) => test.context.config))];
  if (settings.staging) configs.forEach(skipTypes);
  line.send("listed", {
    files: tests.map(({ path, context: { config } }) => ({
      path,
      project: configs.indexOf(config),
      name: config.displayName?.name,
    })),
    globalSetup: [globalConfig, ...configs].some((config) => config?.globalSetup),
    checksTypes: configs.some(usesTsJest),
    supported:
      !!process.getBuiltinModule &&
      configs.every((config) => config.runner === fromCore.resolve("jest-runner") && config.testRunner.includes("jest-circus")),
  });
  if (!(await line.receive())) process.exit();
}

/** @param {any} config */
const usesTsJest = (config) => config.transform.some((/** @type {string[]} */ [, path]) => path.includes("ts-jest"));

/**
 * Has ts-jest transform each file on its own, in a hundredth of the time.
 * @param {any} config
 */
function skipTypes(config) {
  for (const entry of config.transform) {
    if (entry[1].includes("ts-jest")) entry[2] = { ...entry[2], isolatedModules: true, diagnostics: false };
  }
}

/** @param {any} config */
function adapt(config) {
  // A package's real path lies in the working tree, where a pattern with <rootDir> in it would not match.
  const twins = config.transformIgnorePatterns
    .filter((/** @type {string} */ pattern) => pattern.includes(settings.copy))
    .map((/** @type {string} */ pattern) => pattern.replaceAll(settings.copy, settings.original));
  config.transformIgnorePatterns.push(...twins);
  const loaded = require(config.testRunner);
  if (loaded.wrapped) return;
  const circus = loaded.default ?? loaded;
  /** @type {(global: any, config: any, environment: any, runtime: any, path: string) => any} */
  const wrapper = (global, project, environment, runtime, path) => {
    // Jest has patched a few things for good by now. So may a set-up file, and that may have had a mutant in it.
    if (project.setupFiles.length === 0) leftovers ??= new Leftovers();
    enter(environment, /** @type {Run} */ (run));
    // A last argument would have it describe each test for the reporters.
    return circus({ ...global, seed: 1 }, project, environment, runtime, path);
  };
  /** @type {NodeJS.Module} */ (require.cache[config.testRunner]).exports = Object.assign(wrapper, { wrapped: true });
}

/**
 * @param {any} environment
 * @param {Run} run
 */
function enter(environment, run) {
  marks.install(environment.global);
  jobs.install(environment.global);
  // A DOM ends its own timers.
  if (!environment.global.document) stopTimers = trackTimers(environment.global);
  environment.global.process.exit = (/** @type {unknown} */ status) => {
    const error = new Error(`process.exit called with ${status}`);
    run.fail(error);
    throw error;
  };
  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
    const { name, test } = event;
    if (name === "run_start") admit(run, state.rootDescribeBlock, "");
    else if (name === "test_start" && run.decided) test.mode = "skip";
    else if (name === "test_start") run.start(test);
    else if (name === "test_skip" || name === "test_todo") run.end(test, "skipped");
    else if (name === "test_done" && test.errors.length === 0) run.end(test, "passed");
    else if (name === "test_done" && test.invocations > (Number(environment.global[Symbol.for("RETRY_TIMES")]) || 0)) {
      run.end(test, "failed", [test.errors[0]].flat()[0]);
    }
    return own?.(event, state);
  };
}

/**
 * @param {Run} run
 * @param {any} block
 * @param {string} above
 * @returns {boolean} whether any of its tests is to run.
 */
function admit(run, block, above) {
  block.children = block.children.filter((/** @type {any} */ child) =>
    child.type === "test" ? run.admit(child, above + child.name) : admit(run, child, `${above}${child.name} > `),
  );
  return block.children.length > 0;
}

/**
 * @param {any} runner
 * @param {any} test
 * @param {any} watcher
 * @param {Run} run
 */
async function runFile(runner, test, watcher, run) {
  let unbuildable = false;
  const own = new Runner(runner._globalConfig, runner._context);
  own.on("test-file-failure", (/** @type {any[]} */ [, error]) => {
    unbuildable = error?.name === "TSError";
    run.fail(error);
  });
  own.on("test-file-success", (/** @type {any[]} */ [, result]) => {
    if (result.testExecError) run.fail(result.testExecError);
    else if (run.tests.size === 0) run.fail("the file has no tests");
    else if (result.numFailingTests > run.failed.size) run.fail(result.failureMessage);
  });
  await runTests.call(own, [test], watcher, { serial: true });
  return unbuildable;
}

/** @param {any} config */
const transformerOf = (config) => fromCore("@jest/transform").createScriptTransformer(config);

/** @param {any} config */
function transformOptions(config) {
  const supportsStaticESM = config.extensionsToTreatAsEsm.length > 0;
  return { collectCoverage: false, supportsStaticESM, supportsTopLevelAwait: supportsStaticESM };
}

/**
 * Starts the compiler and loads the DOM for a file, and runs none of the project's code.
 * @param {any} test
 */
async function prepare({ path, context: { config } }) {
  if (config.testEnvironment.includes("/node_modules/jest-environment-")) require(config.testEnvironment);
  // The file's own text would be cached, in a form that a run may not ask for.
  await (await transformerOf(config)).transformSourceAsync(path, "\n", transformOptions(config));
}

/**
 * @param {string} path
 * @returns {Promise<string>} what ts-jest has against the file's types.
 */
async function checkTypes(path) {
  for (const config of configs.filter(usesTsJest)) {
    try {
      await (await transformerOf(config)).transformAsync(path, transformOptions(config));
    } catch (error) {
      if (/** @type {Error} */ (error).name === "TSError") return describe(error);
    }
  }
  return "";
}

/**
 * @this {any}
 * @param {any[]} tests
 * @param {any} watcher
 */
Runner.prototype.runTests = async function (tests, watcher) {
  configs.forEach(adapt);
  shortcuts.install(fromRunner("jest-runtime"));
  Object.assign(process.env, { TMPDIR: settings.temp, JEST_WORKER_ID: "1" });
  for (const event of ["uncaughtException", "unhandledRejection"]) {
    process.on(event, (error) => {
      dirty = true;
      run?.fail(error);
    });
  }
  line.send("ready");
  for (let order; (order = await line.receive()) && !order.close; run = undefined) {
    const { file, project, check } = order;
    if (check) {
      line.send("finished", { failure: await checkTypes(check) });
      continue;
    }
    const test = tests.find(({ path, context }) => path === file && context.config === configs[project]);
    if (order.prepare) {
      await prepare(test).catch(() => {}); // A run will tell of it.
      line.send("prepared");
      continue;
    }
    const [reused, shortcut] = [dirty, order.worker !== "new"];
    shortcuts.begin(shortcut);
    run = new Run(/** @type {any} */ (order), line);
    const unbuildable = await runFile(this, test, watcher, run);
    await new Promise(setImmediate);
    stopTimers();
    run.endJob();
    shortcuts.end();
    dirty = (leftovers ? !leftovers.undo() : run.failure !== "" || run.decided) || dirty;
    leftovers ??= new Leftovers();
    run.finish({ unbuildable, reused, shortcut, dirty, memory: process.memoryUsage.rss() });
  }
  line.socket.destroy();
};

module.exports = { announce, Sequencer: createRequire(fromCore.resolve("jest-config"))("@jest/test-sequencer").default };

require("jest").run([
  ...settings.args,
  ...["--coverage=false", "--watchman=false", "--reporters=default", "--forceExit"],
  `--testSequencer=${__dirname}/jest-sequencer.cjs`,
  `--cacheDirectory=${process.env.TMPDIR}/jest`,
]);

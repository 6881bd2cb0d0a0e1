// Starts the project's own Vitest, and has it keep one worker busy with the files that diffcatch asks for.
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { createVitest, parseCLI } from "vitest/node";
import { Line } from "./line.cjs";
import { describe, keepCompiledCode } from "./run.cjs";
import settings from "./settings.cjs";

/** @typedef {import("./line.cjs").Message} Message */

const WATCH_DOM = `--import=${new URL("vitest-dom.mjs", import.meta.url)}`;
const line = Line.to(settings.address);
Object.assign(process.env, { TEST: "true", VITEST: "true", NODE_ENV: process.env.NODE_ENV ?? "test" });

const { filter, options } = /** @type {any} */ (parseCLI(["vitest", "run", ...settings.args]));
const { exclude: cliExclude, ...rest } = options;
/** @type {any} */
const vitest = await /** @type {any} */ (createVitest)("test", {
  ...rest,
  ...(cliExclude && { cliExclude: [cliExclude].flat() }),
  ...{ watch: false, update: false, ui: false, api: false, reporters: [{}] },
  ...{ coverage: { enabled: false }, typecheck: { enabled: false } },
});
/** @type {any[]} */
const projects = vitest.projects;
/** @type {any[]} */
const specs = (await vitest.globTestSpecifications(filter)).filter((/** @type {any} */ spec) => spec.pool !== "typescript");

line.send("listed", {
  files: specs.map(({ moduleId, project }) => ({ path: moduleId, project: projects.indexOf(project), name: project.name })),
  globalSetup: [vitest, ...projects].some(({ config }) => config.globalSetup.length > 0),
  renewsWorkers: true,
  supported:
    !!process.getBuiltinModule &&
    ["initializeGlobalSetup", "invalidateFile", "runTestSpecifications"].every((name) => typeof vitest[name] === "function") &&
    specs.every(
      ({ pool, project: { config } }) =>
        /^(forks|threads|vmForks|vmThreads)$/.test(pool) && !config.runner && config.experimental?.viteModuleRunner !== false,
    ),
});

/** @type {{kind: string, line: Line | undefined, ended: Promise<unknown>, dirty: boolean, unused?: boolean, renewed?: boolean} | undefined} */
let worker;
/** @type {(line: Line) => void} */
let onConnection = () => {};
const address = `${settings.address}.worker`;
rmSync(address, { force: true });
createServer((socket) => onConnection(new Line(socket))).listen(address);

/**
 * Files of one kind can share a worker.
 * @param {any} spec
 */
function kindOf({ moduleId, project, pool }) {
  const pragmas = readFileSync(moduleId, "utf8").match(/@(vitest|jest)-environment.*/g);
  return JSON.stringify([projects.indexOf(project), pool, pragmas, project.config.environmentMatchGlobs?.length && moduleId]);
}

async function retire() {
  worker?.line?.send("close");
  await worker?.ended;
  worker = undefined;
}

/** @param {any} spec */
async function hire(spec) {
  await retire();
  const { config } = spec.project;
  const hasDom = config.environment === "jsdom" || /-environment\s+jsdom/.test(kindOf(spec));
  config.execArgv &&= [
    ...config.execArgv.filter((/** @type {string} */ option) => option !== WATCH_DOM),
    ...(hasDom ? [WATCH_DOM] : []),
  ];
  const connected = new Promise((resolve) => (onConnection = resolve));
  const ended = vitest.runTestSpecifications([spec]).catch((/** @type {unknown} */ error) => ({ unhandledErrors: [error] }));
  return { kind: kindOf(spec), line: await Promise.race([connected, ended.then(() => undefined)]), ended, dirty: false };
}

/** @returns {Promise<boolean>} whether the worker has got rid of what it had loaded. */
async function renew() {
  worker?.line?.send("renew");
  return (await worker?.line?.receive())?.done;
}

/** @param {Message} error */
const isIgnored = (error) => vitest.config.dangerouslyIgnoreUnhandledErrors || vitest.config.onUnhandledError?.(error) === false;

/** @param {Message} order */
async function run(order) {
  for (const path of order.changed) vitest.invalidateFile(path);
  const spec = specs.find(({ moduleId, project }) => moduleId === order.file && project === projects[order.project]);
  const usable = order.worker === "any" || worker?.unused || (order.worker === "clean" && !worker?.dirty);
  const fits = worker?.line && worker.kind === kindOf(spec);
  const renewed = fits && !usable && order.worker === "clean" && !settings.staging && (await renew());
  if (!worker || !fits || !(usable || renewed)) worker = await hire(spec);
  worker.renewed ||= renewed;
  worker.dirty &&= !renewed;
  worker.unused = order.prepare;
  if (order.prepare) return line.send("prepared");
  worker.line?.send("run", order);
  for (let message; (message = await worker.line?.receive());) {
    if (message.event !== "finished") {
      line[worker.line?.hasMore() ? "queue" : "send"](message.event, message);
      continue;
    }
    const unhandled = message.unhandled.find((/** @type {Message} */ error) => !isIgnored(error));
    const failure = message.failure || (unhandled && describe(unhandled));
    line.send("finished", { ...message, failure, reused: worker.dirty, shortcut: worker.renewed });
    worker.dirty = message.dirty;
    keepCompiledCode();
    return message.spent ? retire() : undefined;
  }
  const { unhandledErrors } = /** @type {any} */ (await worker.ended);
  const failure = describe(unhandledErrors[0] ?? "the worker exited");
  line.send("finished", { failure, died: true, reused: worker.dirty, shortcut: worker.renewed });
  worker = undefined;
}

if (await line.receive()) {
  for (const { config } of projects) {
    config.runner = fileURLToPath(new URL("vitest-runner.mjs", import.meta.url));
    // Vitest takes the time for a seed, and then tests would have other places in each worker.
    if (config.sequence.seed > 1e12) config.sequence.seed = 1;
  }
  await vitest.initializeGlobalSetup(specs);
  line.send("ready");
  for (let order; (order = await line.receive()) && !order.close;) await run(order);
  await retire();
  await vitest.close();
}
process.exit();

// What probes run within: a time limit that costs no process, a clock that can be set ahead, and silence.
"use strict";

const { Script, createContext } = require("node:vm");

const { clearTimeout, setImmediate, setTimeout } = globalThis;
const cpuUsage = process.cpuUsage.bind(process);
const OVERDUE = Symbol();
/** Every part of a date is then another. */
const AHEAD = (((403 * 24 + 7) * 60 + 23) * 60 + 17) * 1000;

/** @type {{script: Script, context: import("node:vm").Context} | undefined} */
let caller;

/**
 * Ends work that runs on without a pause.
 * @template T
 * @param {number} limit
 * @param {() => T} work
 * @returns {T | typeof OVERDUE}
 */
function within(limit, work) {
  caller ??= { script: new Script("work()"), context: createContext({}) };
  caller.context.work = work;
  try {
    return caller.script.runInContext(caller.context, { timeout: Math.ceil(limit) });
  } catch (error) {
    if (/** @type {any} */ (error)?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return OVERDUE;
    throw error;
  }
}

/** @returns {() => number} the milliseconds for which this process has worked since. */
function workClock() {
  const before = cpuUsage();
  return () => Object.values(cpuUsage(before)).reduce((a, b) => a + b) / 1000;
}

/**
 * @param {number} limit
 * @param {Promise<unknown>} promise
 * @returns {Promise<{value: unknown} | {error: unknown} | typeof OVERDUE>}
 */
function settled(limit, promise) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, limit, OVERDUE);
    promise
      .then(
        (value) => resolve({ value }),
        (error) => resolve({ error }),
      )
      .then(() => clearTimeout(timer));
  });
}

class Surroundings {
  /** Whether the clock is ahead, so that what depends on the date is seen to vary. */
  later = false;
  clockWasRead = false;
  /** Set when an error has gone unhandled, which would fail a test's whole file, or the runner's command line was read. */
  troubled = false;
  /** @type {(() => void)[]} */
  #undo = [];

  /**
   * @param {any} scope
   * @param {boolean} bare Whether the probes are calls, which have no set-up of their own.
   */
  constructor(scope, bare) {
    const { now } = scope.Date;
    const shifted = () => ((this.clockWasRead = true), now() + (this.later ? AHEAD : 0));
    this.#replace(scope.Date, "now", shifted);
    /** @type {ProxyHandler<any>} */
    const handler = { construct: (date, args, target) => Reflect.construct(date, args.length ? args : [shifted()], target) };
    this.#replace(scope, "Date", new Proxy(scope.Date, handler));
    this.#replace(scope.Date.prototype, "constructor", scope.Date);
    for (const name of bare ? ["log", "info", "warn", "error", "debug"] : []) this.#replace(scope.console, name, () => {});
    if (bare) this.#watchArguments(scope.process);
    for (const stream of [process.stdout, process.stderr]) this.#replace(stream, "write", () => true);
    for (const event of ["uncaughtException", "unhandledRejection"]) {
      const note = () => (this.troubled = true);
      process.on(event, note);
      this.#undo.push(() => process.off(event, note));
    }
  }

  /** @type {(owner: any, name: string, value: unknown) => void} */
  #replace = (owner, name, value) => {
    const was = owner[name];
    Reflect.set(owner, name, value);
    this.#undo.push(() => Reflect.set(owner, name, was));
  };

  /** @param {NodeJS.Process} owner */
  #watchArguments(owner) {
    const argv = new Proxy(owner.argv, { get: (list, key) => ((this.troubled = true), Reflect.get(list, key)) });
    this.#replace(owner, "argv", argv);
  }

  /** Waits for the turn in which a rejection is found to be unhandled. */
  async wasTroubled() {
    await new Promise((resolve) => setImmediate(resolve));
    const { troubled } = this;
    this.troubled = false;
    return troubled;
  }

  close() {
    for (const undo of this.#undo.reverse()) undo();
  }
}

module.exports = { OVERDUE, Surroundings, settled, within, workClock };

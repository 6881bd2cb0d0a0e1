// A run of a test file that the prober has written. Its code, and that of the traced targets, finds the job in a global.
"use strict";

const { closeSync, openSync, readFileSync, writeSync } = require("node:fs");
const { Recorder } = require("./recorder.cjs");
const { Replayer } = require("./replayer.cjs");
const { Trace } = require("./trace.cjs");

const { parse, stringify } = JSON;
const now = performance.now.bind(performance);

/**
 * @typedef {object} Orders
 * @property {{code: string, scene?: string, limit: number, later?: boolean}[] | null} probes Null to record.
 * @property {string[]} modules Those that the probes name. One that starts with a slash is a file of the repository.
 * @property {Record<string, string[]>} hidden The members of each class that TypeScript keeps private.
 * @property {number} time For how many milliseconds to start tests or probes once the file is loaded, or 0.
 * @property {number} mostLost
 */

/** The global object that the tests see. @type {any} */
let scope;
/** @type {Job | undefined} */
let current;

class Job {
  /**
   * @param {string} path
   * @param {{decided: boolean, line: import("./line.cjs").Line}} run
   */
  constructor(path, run) {
    /** @type {Orders} */
    this.orders = parse(readFileSync(path, "utf8"));
    this.run = run;
    this.output = openSync(`${path}.out`, "a");
    this.trace = new Trace();
    this.recorder = this.orders.probes ? undefined : new Recorder(this);
    this.replayer = this.orders.probes ? new Replayer(this) : undefined;
    this.loadedAt = 0;
  }

  get scope() {
    return scope;
  }

  get isLate() {
    return this.orders.time > 0 && now() > this.loadedAt + this.orders.time;
  }

  /** @param {object[]} lines They are on disk at once, and so outlast a hang. */
  write(...lines) {
    writeSync(this.output, lines.map((line) => stringify(line) + "\n").join(""));
  }

  loaded() {
    if (!this.loadedAt) this.run.line.send("loaded");
    this.loadedAt ||= now();
  }

  testStarted() {
    if (!this.recorder) return;
    this.loaded();
    this.recorder.testStarted();
  }

  /**
   * @param {string} name
   * @param {boolean} passed
   * @param {number} milliseconds
   */
  testEnded(name, passed, milliseconds) {
    this.recorder?.testEnded(name, passed, milliseconds);
    this.run.decided ||= this.isLate;
  }
}

/** @param {object} global */
function install(global) {
  scope = global;
  Object.defineProperty(scope, "__diffcatch_job__", { get: () => current, configurable: true });
}

/** @param {ConstructorParameters<typeof Job>} args */
const begin = (...args) => (current = new Job(...args));

function end() {
  current?.replayer?.close();
  if (current) closeSync(current.output);
  current = undefined;
}

module.exports = { Job, begin, end, install };

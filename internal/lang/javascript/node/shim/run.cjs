// One run of one test file, whatever the runner. A test is known by its place in the file, since names can vary.
"use strict";

const jobs = require("./job.cjs");
const marks = require("./marks.cjs");

const now = performance.now.bind(performance);

/**
 * @typedef {object} Order
 * @property {string} file
 * @property {number} project
 * @property {number[] | null} tests Null for all.
 * @property {number[]} excused
 * @property {number[]} omitted
 * @property {boolean} survey
 * @property {"any" | "clean" | "new"} worker How much an earlier run may have left in the process.
 * @property {string[]} changed The targets whose content is new since the last order.
 * @property {string} job The file with a job's orders, if the test file is one of the prober's.
 */

/** @param {any} error */
function describe(error) {
  const text = String(error?.message || error?.stack || error);
  // The stack of a failure to load says whether it was in the changed code.
  const frames = String(error?.stack ?? "")
    .split("\n")
    .filter((line) => /^\s+at /.test(line));
  return [text.slice(0, 2000), ...frames.slice(0, 3)].join("\n");
}

let keptCompiledCode = false;

/** Node would do this as it exits, but these processes are killed. After one run, most of their code is loaded. */
function keepCompiledCode() {
  if (!keptCompiledCode) /** @type {any} */ (require("node:module")).flushCompileCache?.();
  keptCompiledCode = true;
}

class Run {
  /**
   * @param {Order} order
   * @param {import("./line.cjs").Line} line
   */
  constructor(order, line) {
    this.order = order;
    this.line = line;
    /** @type {Map<object, {place: number, name: string, since: number, ended: boolean}>} */
    this.tests = new Map();
    /** @type {number[]} */
    this.outside = [];
    this.running = 0;
    /** Set once the outcome is sure, so that the tests that are left can be skipped. */
    this.decided = false;
    this.failure = "";
    /** The places of the tests that have failed. @type {Set<number>} */
    this.failed = new Set();
    this.job = order.job ? jobs.begin(order.job, this) : undefined;
    marks.take();
    line.send("begun", { pid: process.pid });
  }

  /**
   * Is told of each test in the file's order.
   * @param {object} test
   * @param {string} name
   * @returns {boolean} whether it is to run.
   */
  admit(test, name) {
    const place = this.tests.size;
    const wanted = (this.order.tests?.includes(place) ?? true) && !this.order.omitted.includes(place);
    this.tests.set(test, { place, name, since: 0, ended: !wanted });
    return wanted;
  }

  /** @param {object} test */
  start(test) {
    const known = this.tests.get(test);
    if (!known || known.ended || known.since) return;
    if (this.order.survey && this.running === 0) this.outside.push(...marks.take());
    this.running++;
    known.since = now();
    this.job?.testStarted();
    this.line.send("started", { place: known.place, name: known.name });
  }

  /**
   * @param {object} test
   * @param {"passed" | "skipped" | "failed"} result
   * @param {unknown} [error]
   */
  end(test, result, error) {
    const known = this.tests.get(test);
    if (!known || known.ended) return;
    known.ended = true;
    if (known.since) this.running--;
    if (known.since) this.job?.testEnded(known.name, result === "passed", now() - known.since);
    if (result === "failed") this.failed.add(known.place);
    if (result === "failed" && !this.order.survey && !this.order.excused.includes(known.place)) this.decided = true;
    if (!known.since && result === "skipped" && !this.order.survey) return;
    // What hangs after a test that passed is no less caught for being blamed on it.
    this.line[result === "failed" ? "send" : "queue"]("ended", {
      place: known.place,
      name: known.name,
      result,
      message: result === "failed" ? describe(error) : "",
      milliseconds: known.since && now() - known.since,
      marks: this.order.survey && known.since ? marks.take() : [],
    });
  }

  /** @param {unknown} error Something that went wrong outside any test. */
  fail(error) {
    this.failure ||= describe(error);
    this.decided ||= !this.order.survey;
  }

  endJob() {
    if (this.job) jobs.end();
  }

  /** @param {import("./line.cjs").Message} fields */
  finish(fields) {
    const outside = [...new Set([...this.outside, ...marks.take()])];
    this.line.send("finished", { failure: this.failure, marks: outside, bypassed: [...marks.bypassed], ...fields });
    keepCompiledCode();
  }
}

module.exports = { Run, describe, keepCompiledCode };

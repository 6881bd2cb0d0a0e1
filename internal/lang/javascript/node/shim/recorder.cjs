// Notes the calls that a test file makes, as recipes. Each call in the file reports its receiver, arguments and result.
"use strict";

const { isNativeError, isPromise } = require("node:util").types;
const { data, isObject, typeOf } = require("./values.cjs");

/** @typedef {import("./values.cjs").Value} Value */
/** @typedef {{made: Value, history: Value[]}} Origin */
/** @typedef {{seed: Value, step?: Value, origin?: Origin, receiver?: unknown}} Call */

const { stringify } = JSON;
const [MOST_VALUES, LONGEST_HISTORY, LONGEST_SEED, LONGEST_FUNCTION] = [300, 10, 12000, 160];
const [MOST_ALIKE, MOST_ENTRIES] = [6, 30];
const ONLY_ASKS = /^(get|is|has|to)([A-Z]|$)/;
const UNBUILDABLE = Symbol();

class Recorder {
  /** @type {WeakMap<object, Origin>} */
  #origins = new WeakMap();
  /** The receiver, and then the call, that each site is at. @type {any[]} */
  #receivers = [];
  /** @type {(Call | undefined)[]} */
  #calls = [];
  /** The call that is running, as far as is known. @type {Value | undefined} */
  #open;
  /** @type {Set<string>} */
  #written = new Set();
  /** @type {Map<string, number>} */
  #counts = new Map();
  /** What the test has reached, and whether its calls alone fail to tell how. */
  #test = { marks: new Set(), untold: false };
  #left = 0;

  /** @param {import("./job.cjs").Job} job */
  constructor(job) {
    this.job = job;
  }

  /** @param {Record<string, () => unknown>} imports */
  name(imports) {
    for (const [s, get] of Object.entries(imports)) {
      const value = this.#attempt(get);
      if (isObject(value))
        this.#origins.set(/** @type {object} */ (value), { made: { k: "name", t: typeOf(value), s }, history: [] });
    }
  }

  /**
   * @param {number} site
   * @param {unknown} receiver
   */
  on(site, receiver) {
    return (this.#receivers[site] = receiver);
  }

  /**
   * @param {number} site
   * @param {"call" | "method"} k
   * @param {string} s
   * @param {unknown[]} args
   */
  pass(site, k, s, args) {
    const receiver = this.#receivers[site];
    const origin = this.#origins.get(receiver);
    this.#calls[site] = undefined;
    if (k === "method" && (!origin || origin.history.length > LONGEST_HISTORY)) return args;
    this.#settle();
    const items = this.#describe(args);
    if (!items) this.#test.untold = true;
    else if (!origin) this.#calls[site] = { seed: { k, s, i: items } };
    else {
      const step = { k, s, i: [{ k: "it", t: origin.made.t }, ...items] };
      this.#calls[site] = { seed: { k, s, i: [this.#recipe(origin), ...items] }, step, origin, receiver };
      if (!ONLY_ASKS.test(s)) origin.history.push(step);
    }
    this.#open = this.#calls[site]?.seed;
    return args;
  }

  /**
   * @param {number} site
   * @param {any} result
   */
  got(site, result) {
    const call = this.#calls[site];
    if (!call) return result;
    /** @param {any} value */
    const adopt = (value) => {
      if (!isObject(value) || this.#origins.has(value)) return;
      const literal = this.#describe([value])?.[0];
      if (literal && !stringify(literal).includes('"k":"name"')) return;
      call.seed.t = /^(Object|Function|)$/.test(typeOf(value)) ? `ReturnType<${call.seed.s}>` : typeOf(value);
      this.#origins.set(value, { made: call.seed, history: [] });
    };
    if (isPromise(result)) result.then(adopt, () => {});
    else adopt(result);
    // What is done to a part of an object is not in the history of the whole.
    if (call.origin?.made.k === "method" && (result === undefined || result === call.receiver)) this.#test.untold = true;
    if (!isPromise(result)) this.#settle();
    return result;
  }

  /**
   * Is told of each call to some functions, whoever makes it.
   * @param {string} s
   * @param {ArrayLike<unknown>} args
   */
  enter(s, args) {
    if (this.#open?.s === s || this.#count(`tries ${s}`) > 10 * MOST_ENTRIES) return;
    const i = this.#describe(Array.from(args));
    while (i?.at(-1)?.s === "undefined" && i.at(-1)?.k === "null") i.pop();
    if (i) this.#write({ k: "call", s, i }, s, MOST_ENTRIES, {});
  }

  testStarted() {
    this.#settle();
    this.#test = { marks: new Set(), untold: false };
  }

  /**
   * @param {string} test
   * @param {boolean} passed
   * @param {number} milliseconds
   */
  testEnded(test, passed, milliseconds) {
    this.#settle();
    this.job.write({ test, passed, milliseconds, marks: [...this.#test.marks], untold: this.#test.untold });
  }

  /** Credits what has been reached to the call that was running. */
  #settle() {
    const { marks } = this.job.trace.take();
    for (const slot of marks) this.#test.marks.add(slot);
    if (this.#open) this.#write(this.#open, `${this.#open.s} ${marks.sort()}`, MOST_ALIKE, { marks });
    else if (marks.length > 0) this.#test.untold = true;
    this.#open = undefined;
  }

  /** @type {(seed: Value, kind: string, most: number, fields: object) => void} */
  #write = (seed, kind, most, fields) => {
    if ((this.#counts.get(kind) ?? 0) >= most) return;
    const text = stringify(seed);
    if (text.length > LONGEST_SEED || this.#written.has(text)) return;
    this.#written.add(text);
    this.#count(kind);
    this.job.write({ seed, ...fields });
  };

  /** @param {string} kind */
  #count(kind) {
    const count = (this.#counts.get(kind) ?? 0) + 1;
    this.#counts.set(kind, count);
    return count;
  }

  /** @param {Origin} origin */
  #recipe({ made, history }) {
    return history.length === 0 ? made : { k: "used", t: made.t, i: [made, ...history] };
  }

  /** @param {unknown[]} values */
  #describe(values) {
    this.#left = MOST_VALUES;
    return this.#attempt(() => values.map((value) => this.#rebuild(value)));
  }

  /**
   * @param {any} value
   * @returns {Value}
   */
  #rebuild(value) {
    if (this.#left-- < 0) throw UNBUILDABLE;
    const origin = this.#origins.get(value);
    const made = origin ? this.#recipe(origin) : data(value, (item) => this.#rebuild(item));
    if (made) return made;
    const t = typeOf(value);
    if (isNativeError(value) && t in globalThis) return { k: "call", t, s: `new ${t}`, i: [this.#rebuild(value.message)] };
    if (typeof value !== "function" || value._isMockFunction) throw UNBUILDABLE;
    // diffcatch keeps it only if it stands on its own.
    const s = value === this.job.scope[value.name] ? value.name : String(value);
    if (s.length > LONGEST_FUNCTION) throw UNBUILDABLE;
    if (!/^\(\w*\) => \{\s*\}$/.test(s)) this.#test.untold = true;
    return { k: "name", t: "Function", s };
  }

  /**
   * @template T
   * @param {() => T} work
   */
  #attempt(work) {
    try {
      return work();
    } catch {
      return undefined;
    }
  }
}

module.exports = { Recorder };

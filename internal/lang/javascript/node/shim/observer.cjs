// Describes what came of a probe, as far as a test could see it. A view's key is what a test adds to the value to get it.
"use strict";

const { isNativeError, isPromise } = require("node:util").types;
const settings = require("./settings.cjs");
const { data, isObject, typeOf } = require("./values.cjs");

/** @typedef {import("./values.cjs").Value} Value */

const { stringify } = JSON;
const OPAQUE = { k: "opaque" };
const [MOST_VALUES, DEEPEST, DEEPEST_OBJECT, LONGEST_TEXT, MOST_YIELDS, FIRST_YIELDS] = [400, 7, 2, 20000, 30, 5];

/** What the engine, the runner and its assertions say, which the project's code never meant to. */
const ACCIDENT = new RegExp(
  [
    "is not (a function|a constructor|defined|(async )?iterable|valid JSON)|before initialization|Maximum call stack",
    "^Cannot (read|set|convert|destructure|use 'in'|assign to|create property|mix BigInt|add property|delete property)",
    "^Invalid (array|string|typed array) length|^Invalid (count|time) value|^Reduce of empty|^Right-hand side of",
    "^Class constructor|^Receiver must be|^process\\.exit|called on null or undefined",
  ].join("|"),
);

/** @param {any} error */
function isAccident(error) {
  if (ACCIDENT.test(error.message) || error.matcherResult || error.name === "AssertionError") return true;
  const thrower = /^\s+at (?!new ).*/m.exec(error.stack)?.[0] ?? "";
  return /node_modules|\(node:|\(<anonymous>\)/.test(thrower);
}

/** @param {any} value An object of the project's that has a `next` is better stepped through by probes of that method. */
const isSequence = (value) => Symbol.iterator in value && (/Generator|Iterator/.test(typeOf(value)) || !("next" in value));

class Observer {
  /** @param {Record<string, string[]>} hidden */
  constructor(hidden) {
    this.hidden = new Map(Object.entries(hidden));
    this.left = 0;
  }

  /**
   * @param {unknown} value
   * @param {boolean} [iterates] Whether it may be used up.
   * @returns {Value}
   */
  observe(value, iterates) {
    this.left = MOST_VALUES;
    const seen = this.#look(value, [], 0);
    if (iterates && seen.k === "object" && isSequence(value)) seen.i?.push(this.#yields(value));
    return seen;
  }

  /**
   * @param {any} error
   * @returns {Value}
   */
  raised(error) {
    if (!isObject(error)) return { k: "raised", s: String(error) };
    this.left = MOST_VALUES;
    const message = String(error.message ?? "");
    const k = isAccident(error) ? "crashed" : "raised";
    const i = this.#properties(error).filter((name) => name !== "stack" && name !== "message" && !isObject(error[name]));
    return { k, t: typeOf(error), s: message, i: i.map((name) => ({ ...this.#look(error[name], [], 0), n: `.${name}` })) };
  }

  /**
   * @param {any} value
   * @param {unknown[]} above
   * @param {number} objects How many of those above are not data.
   * @returns {Value}
   */
  #look(value, above, objects) {
    if (this.left-- < 0 || above.length > DEEPEST || above.includes(value)) return OPAQUE;
    if (typeof value === "string" && (value.includes(settings.copy) || value.includes(settings.temp))) return OPAQUE;
    try {
      const inside = isObject(value) ? [...above, value] : above;
      const seen =
        typeof value === "string" && value.length > LONGEST_TEXT
          ? undefined
          : data(value, (item) => this.#look(item, inside, objects));
      // To toEqual, a property that is undefined is not there, and a set has no order.
      if (seen?.k === "record") seen.i = seen.i?.filter((item) => item.k !== "null" || item.s !== "undefined");
      if (seen?.t === "Set") seen.i?.sort((a, b) => (stringify(a) < stringify(b) ? -1 : 1));
      if (seen || !isObject(value)) return seen ?? OPAQUE;
      const views = objects < DEEPEST_OBJECT + Number(this.left > MOST_VALUES / 2) ? this.#views(value) : [];
      const i = views.map(([n, get]) => ({ ...this.#attempt(() => this.#look(get(), inside, objects + 1)), n }));
      return { k: "object", t: typeof value === "function" ? "Function" : typeOf(value), i };
    } catch {
      return OPAQUE;
    }
  }

  /** @param {() => Value} look */
  #attempt(look) {
    try {
      return look();
    } catch {
      return OPAQUE;
    }
  }

  /**
   * @param {any} value
   * @returns {[string, () => unknown][]}
   */
  #views(value) {
    /** @type {(...names: string[]) => [string, () => unknown][]} */
    const properties = (...names) => names.map((name) => [`.${name}`, () => value[name]]);
    if (typeof value === "function") return value._isMockFunction ? [[".mock.calls", () => value.mock.calls]] : [];
    if (isPromise(value) || value.window === value) return [];
    if (value.nodeType) return properties("textContent", "innerHTML", "value", "checked", "className");
    if (Array.isArray(value) || ArrayBuffer.isView(value)) return properties("length");
    if (isNativeError(value)) return properties("message", ...this.#properties(value));
    const views = properties(...this.#properties(value));
    if (typeof value.toJSON === "function") views.unshift([".toJSON()", () => value.toJSON()]);
    const describesItself = typeof value.toString === "function" && !String(value.toString).includes("[native code]");
    if (describesItself && value.toString.length === 0) views.unshift([".toString()", () => value.toString()]);
    return views;
  }

  /** @param {any} value */
  #properties(value) {
    const [names, hidden] = [Object.keys(value), new Set()];
    for (let at = Object.getPrototypeOf(value); at && Object.getPrototypeOf(at); at = Object.getPrototypeOf(at)) {
      for (const name of this.hidden.get(at.constructor?.name) ?? []) hidden.add(name);
      names.push(...Object.getOwnPropertyNames(at).filter((name) => Object.getOwnPropertyDescriptor(at, name)?.get));
    }
    return [...new Set(names)].filter((name) => /^[a-zA-Z][\w$]*$/.test(name) && !hidden.has(name));
  }

  /** @param {any} iterable */
  #yields(iterable) {
    const items = [];
    try {
      for (const item of iterable) if (items.push(item) > MOST_YIELDS) break;
    } catch (error) {
      return { ...this.raised(error), n: "[...]" };
    }
    if (items.length > MOST_YIELDS) return { ...this.observe(items.slice(0, FIRST_YIELDS)), n: "[first]" };
    return { ...this.observe(items), n: "[...]" };
  }

  /**
   * @param {AsyncIterable<unknown>} iterable
   * @returns {Promise<Value>}
   */
  async collect(iterable) {
    const items = [];
    try {
      for await (const item of iterable) if (items.push(item) > MOST_YIELDS) return { ...OPAQUE, n: "[await]" };
    } catch (error) {
      return { ...this.raised(error), n: "[await]" };
    }
    return { ...this.observe(items), n: "[await]" };
  }
}

/**
 * Keeps what two runs have in common.
 * @param {Value} one
 * @param {Value | undefined} other
 * @returns {Value}
 */
function agreed(one, other) {
  if (one.k !== other?.k || one.t !== other.t || one.s !== other.s || one.n !== other.n || one.i?.length !== other.i?.length) {
    return { ...OPAQUE, n: one.n };
  }
  const i = one.i?.map((item, index) => agreed(item, other.i?.[index]));
  return one.k === "call" && i?.some((item) => item.k === OPAQUE.k) ? { ...OPAQUE, n: one.n } : { ...one, i };
}

module.exports = { Observer, agreed };

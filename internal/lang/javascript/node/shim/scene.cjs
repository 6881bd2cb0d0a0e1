// One run of an existing test with other literals. The test's code tells it of each value that it computes.
"use strict";

/** @typedef {import("./values.cjs").Value} Value */
/**
 * What the test, as it would be written back, needs of a step in order to go on. An action's value is of no interest.
 * @typedef {"nothing" | "return" | "throw" | "action"} Need
 */

class Performance {
  /** @type {Value[]} */
  #values = [];
  /** @type {Value[]} */
  #actions = [];

  /**
   * @param {import("./observer.cjs").Observer} observer
   * @param {(() => unknown)[]} items
   */
  constructor(observer, items) {
    this.observer = observer;
    this.items = items;
  }

  /**
   * @param {string} key
   * @param {Need} need
   * @param {() => unknown} step
   * @returns {boolean} whether the test can go on.
   */
  see(key, need, step) {
    try {
      return this.#returned(key, need, step());
    } catch (error) {
      return this.#threw(key, need, error);
    }
  }

  /** @type {(key: string, need: Need, step: () => Promise<unknown>) => Promise<boolean>} */
  wait = (key, need, step) =>
    step().then(
      (value) => this.#returned(key, need, value),
      (error) => this.#threw(key, need, error),
    );

  /** @type {(n: string, need: Need, value: unknown) => boolean} */
  #returned = (n, need, value) => {
    if (need === "action" || need === "throw") this.#actions.push({ k: "null", s: "undefined", n });
    else this.#values.push({ ...this.observer.observe(value), n });
    return need !== "throw";
  };

  /** @type {(n: string, need: Need, error: unknown) => boolean} */
  #threw = (n, need, error) => {
    const seen = this.observer.raised(error);
    this.#values.push(seen.k === "crashed" && need === "nothing" ? { k: "opaque", n } : { ...seen, n });
    return need === "throw" || need === "nothing";
  };

  seen() {
    return [...this.#values, ...this.#actions];
  }
}

module.exports = { Performance };

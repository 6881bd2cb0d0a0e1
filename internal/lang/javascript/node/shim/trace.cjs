// Gathers what traced code tells of its way: the slots that it marks, and the values that it compares.
"use strict";

const { isMap, isSet } = require("node:util").types;
const { primitive } = require("./values.cjs");

const [MOST_PER_PLACE, LONGEST_TEXT, LONGEST_LIST] = [3, 200, 40];

/** @param {unknown} value */
const isComparable = (value) =>
  typeof value === "number" || typeof value === "bigint" || (typeof value === "string" && value.length <= LONGEST_TEXT);

class Trace {
  /** @type {Set<number>} */
  marks = new Set();
  /** @type {unknown[]} */
  #lefts = [];
  /** @type {Map<number, [any, unknown][]>} */
  #compared = new Map();

  /**
   * Is shown each side of a comparison, the first under an even number and the second under the next.
   * @param {number} side
   * @param {unknown} value
   */
  compare(side, value) {
    const place = side >> 1;
    if (side % 2 === 0) return void (this.#lefts[place] = value);
    if (!isComparable(value)) return;
    const pairs = this.#compared.get(place) ?? [];
    if (pairs.length === 0) this.#compared.set(place, pairs);
    const left = this.#lefts[place];
    if (pairs.some((pair) => pair[0] === left && pair[1] === value)) return;
    if (pairs.push([left, value]) > MOST_PER_PLACE) pairs.shift();
  }

  /** Returns what has been gathered, and starts anew. */
  take() {
    const compared = [];
    for (const [place, pairs] of this.#compared) {
      for (const [left, right] of pairs) {
        if (isComparable(left)) compared.push({ place, left: primitive(left), right: primitive(right) });
        else if (Array.isArray(left) || isSet(left) || isMap(left)) {
          const items = (isMap(left) ? [...left.keys()] : [...left]).slice(0, LONGEST_LIST).filter(isComparable);
          compared.push({ place, left: primitive(right), right: { k: "list", i: items.map(primitive) } });
        }
      }
    }
    const marks = [...this.marks];
    this.marks.clear();
    this.#compared.clear();
    return { marks, compared };
  }
}

module.exports = { Trace };

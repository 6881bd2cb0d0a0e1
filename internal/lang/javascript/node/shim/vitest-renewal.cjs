// Makes a used Vitest worker as good as a new one: with new libraries, a new window, and nothing that the old ones added.
"use strict";

const Module = require("node:module");
const { Properties } = require("./leftovers.cjs");
const { Libraries } = require("./libraries.cjs");

/** @type {(() => Promise<void>) | undefined} */
let replaceDom;

/** @param {() => Promise<void>} replace */
const offerDom = (replace) => void (replaceDom = replace);

class Renewal {
  #libraries = new Libraries();

  /**
   * @param {any} vitest
   * @param {boolean} hasDom
   */
  constructor(vitest, hasDom) {
    this.vitest = vitest;
    this.ruledOut = hasDom && !replaceDom;
    this.extensions = this.#watchExtensions();
  }

  /** What libraries add to besides globals: `expect`, Node's loader, and classes that one window shares with the next. */
  #watchExtensions() {
    const scope = /** @type {any} */ (globalThis);
    const { chai, expect } = this.vitest;
    const { matchers, customEqualityTesters } = scope[Symbol.for("$$jest-matchers-object")];
    const asymmetric = scope[Symbol.for("asymmetric-matchers-object")];
    const classes = Object.getOwnPropertyNames(scope).flatMap((name) =>
      /^[A-Z]/.test(name) ? [scope[name], scope[name]?.prototype] : [],
    );
    const owners = [expect, expect.not, matchers, customEqualityTesters, asymmetric, ...classes];
    const ofChai = [chai.Assertion, chai.Assertion.prototype, chai.assert, chai.expect, chai.config];
    const ofLoader = [Module, Module.prototype, /** @type {any} */ (Module)._extensions];
    return new Properties([...owners, ...ofChai, ...ofLoader], (_, key) => key !== "_cache");
  }

  /**
   * @param {import("./leftovers.cjs").Leftovers} leftovers
   * @returns {Promise<boolean>} whether it could be done. If not, the worker is of no more use.
   */
  async renew(leftovers) {
    if (this.ruledOut || !this.#libraries.canBeRenewed || !leftovers.undo() || !this.extensions.undo()) return false;
    await this.#libraries.renew(replaceDom);
    this.extensions = this.#watchExtensions();
    return true;
  }
}

module.exports = { Renewal, offerDom };

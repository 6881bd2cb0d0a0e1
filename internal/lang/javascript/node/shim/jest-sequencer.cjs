// Jest shows its sequencer every test file, of every runner, before any global set-up.
"use strict";

const { announce, Sequencer } = require("./jest.cjs");

module.exports = class extends Sequencer {
  /** @param {any} options */
  constructor(options) {
    super(options);
    this.globalConfig = options?.globalConfig;
  }

  /** @param {any[]} tests */
  async sort(tests) {
    await announce(tests, this.globalConfig);
    return tests;
  }
};

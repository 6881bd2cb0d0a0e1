// What diffcatch tells every process of one worker. It is a file, since tests replace the environment.
"use strict";

const { readFileSync } = require("node:fs");

/**
 * @typedef {object} Settings
 * @property {string} address diffcatch's socket.
 * @property {string} sheet The file to which probes in other processes report.
 * @property {number} slots
 * @property {string} original The user's repository.
 * @property {string} copy
 * @property {string} temp The tests' temp folder, which is emptied between runs.
 * @property {string[]} targets The files that have mutants, as absolute paths in the copy.
 * @property {boolean} staging Whether it runs the prober's jobs, and no verdict depends on it.
 * @property {string[]} args The project's own arguments to its runner.
 */

/** @type {Settings} */
module.exports = JSON.parse(readFileSync(`${__dirname}/settings.json`, "utf8"));

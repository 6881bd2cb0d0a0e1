// Gathers what probes report. The first slots, one for each target, are set when that is read as text.
"use strict";

const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const settings = require("./settings.cjs");

const { readSync, writeSync } = fs;
const sheet = fs.openSync(settings.sheet, "r+");
const own = Buffer.alloc(settings.slots);
const others = Buffer.alloc(settings.slots);

/** The targets that were loaded from the working tree in place of the copy. @type {Set<number>} */
const bypassed = new Set();
const originals = settings.targets.map((target) => settings.original + target.slice(settings.copy.length));

/** @param {number} slot */
function mark(slot) {
  own[slot] = 1;
}

/** @returns {number[]} the slots set since the last call, by this process or another. */
function take() {
  const taken = [];
  readSync(sheet, others, 0, others.length, 0);
  for (let slot = -1; (slot = others.indexOf(1, slot + 1)) >= 0; mark(slot)) writeSync(sheet, "\0", slot);
  for (let slot = -1; (slot = own.indexOf(1, slot + 1)) >= 0;) taken.push(slot);
  own.fill(0);
  return taken;
}

/** @param {string} path A file that has been loaded as code. */
function noteLoad(path) {
  if (originals.includes(path)) bypassed.add(originals.indexOf(path));
}

const LOADER = /node:internal|node_modules\/(@jest|jest-[a-z-]+|ts-jest|typescript|vite|vitest|vite-node|source-map-support)\//;

/** @returns {string} the file that has called into the shim. A stack as text would cost a look into each source map. */
function caller() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, {
    prepareStackTrace: (/** @type {Error} */ _, /** @type {unknown} */ sites) => sites,
    stackTraceLimit: 10,
  });
  const sites = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const files = sites.map((site) => site.getFileName() ?? "");
  return files.find((file) => !file.includes("/node_modules/diffcatch/") && !file.includes("graceful-fs")) ?? "";
}

/** @param {unknown} file */
function noteRead(file) {
  const path = typeof file === "string" ? resolve(file) : String(file).startsWith("file:") ? fileURLToPath(String(file)) : "";
  if (!settings.targets.includes(path) && !originals.includes(path)) return;
  if (LOADER.test(caller())) noteLoad(path);
  else if (settings.targets.includes(path)) mark(settings.targets.indexOf(path));
}

function watchReads() {
  for (const [owner, name] of /** @type {[any, string][]} */ ([
    [fs, "readFileSync"],
    [fs, "readFile"],
    [fs.promises, "readFile"],
  ])) {
    owner[name] = new Proxy(owner[name], {
      apply(read, self, args) {
        noteRead(args[0]);
        return Reflect.apply(read, self, args);
      },
    });
  }
  syncBuiltinESMExports();
}

/** @param {object} scope The global object that the tests see. */
function install(scope) {
  Object.defineProperty(scope, "__diffcatch_mark__", { value: mark, configurable: true });
}

module.exports = { bypassed, caller, install, mark, noteLoad, take, watchReads };

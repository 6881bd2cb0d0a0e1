// Finds, and where it can undoes, what a run has left in the process outside its own modules.
"use strict";

const { syncBuiltinESMExports } = require("node:module");

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
const MODULES = ["fs", "fs/promises", "child_process", "os", "path", "http", "https", "net", "util", "timers", "crypto"];
const CLASSES = [Object, Function, Array, String, Number, Date, RegExp, Promise, Map, Set, Error];
/** Two much-used packages add these globals for good, as when Jest first writes to its cache. No test's result is in them. */
const HARMLESS = new Set(/** @type {unknown[]} */ ([Symbol.for("signal-exit emitter"), Symbol.for("graceful-fs.queue")]));

/** Servers and children that would keep the process alive. */
const countWork = () => process.getActiveResourcesInfo().filter((kind) => /TCP|UDP|Process|FSEvent/.test(kind)).length;
const countListeners = () => process.eventNames().reduce((sum, name) => sum + process.listenerCount(name), 0);

/** The properties of some objects, as they were. */
class Properties {
  /**
   * @param {any[]} owners
   * @param {(owner: object, key: string | symbol) => boolean} counts
   */
  constructor(owners, counts) {
    /** @param {object} owner */
    this.keysOf = (owner) => ownKeys(owner).filter((key) => counts(owner, key));
    this.saved = [...new Set(owners)]
      .filter((owner) => Object(owner) === owner)
      .map((owner) => ({
        owner,
        properties: new Map(this.keysOf(owner).map((key) => [key, getOwnPropertyDescriptor(owner, key)])),
      }));
  }

  /** @returns {boolean} whether all are as they were. */
  undo() {
    let undone = true;
    let changed = false;
    for (const { owner, properties } of this.saved) {
      for (const key of this.keysOf(owner)) {
        if (!properties.has(key)) undone = deleteProperty(owner, key) && undone;
      }
      for (const [key, was] of properties) {
        const is = getOwnPropertyDescriptor(owner, key);
        if (!was || (is && is.get === was.get && Object.is(is.value, was.value))) continue;
        changed = true;
        undone = defineProperty(owner, key, was) && undone;
      }
    }
    if (changed) syncBuiltinESMExports();
    return undone;
  }
}

class Leftovers {
  constructor() {
    const owners = [
      ...[globalThis, process, process.env, process.stdout, process.stderr, console, Math, JSON, Reflect],
      ...MODULES.map((name) => process.getBuiltinModule(name)),
      ...CLASSES.flatMap((known) => [known, known.prototype]),
    ];
    // Looking at a global that Node loads lazily adds others.
    Object.getOwnPropertyDescriptors(globalThis);
    // Names that start with _ are Node's and the runner's own bookkeeping.
    this.properties = new Properties(owners, (owner, key) =>
      owner === globalThis || owner === process.env ? !HARMLESS.has(key) : typeof key === "string" && key[0] !== "_",
    );
    this.folder = process.cwd();
    this.work = countWork();
    this.listeners = countListeners();
  }

  /** @returns {boolean} whether the process is as it was. */
  undo() {
    const undone = this.properties.undo();
    try {
      if (process.cwd() !== this.folder) process.chdir(this.folder);
    } catch {
      return false;
    }
    return undone && countWork() <= this.work && countListeners() <= this.listeners;
  }
}

/**
 * Notes the timers that tests set.
 * @param {any} scope The global object that they see.
 * @returns {() => void} a function that stops those timers, as the end of their process would.
 */
function trackTimers(scope) {
  const { clearTimeout } = scope;
  /** @type {unknown[]} */
  const timers = [];
  for (const name of ["setTimeout", "setInterval"]) {
    scope[name] = new Proxy(scope[name], { apply: (set, self, args) => timers[timers.push(Reflect.apply(set, self, args)) - 1] });
  }
  return () => timers.splice(0).forEach((timer) => clearTimeout(timer));
}

module.exports = { Leftovers, Properties, trackTimers };

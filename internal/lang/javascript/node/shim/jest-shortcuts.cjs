// Spares a run of a file what Jest does anew for each, where that leaves no trace in what its tests can see.
"use strict";

const { createRequire } = require("node:module");
const vm = require("node:vm");
const marks = require("./marks.cjs");
const settings = require("./settings.cjs");

const { Script } = vm;

/** Packages of Jest's own that only work on text. They are half of the modules that it loads into each context. */
const PLAIN_PACKAGES = new Set(["@babel/code-frame", "ci-info", "micromatch", "picomatch", "pure-rand", "semver", "synckit"]);

/** A compiled script belongs to no context, and holds no state. @type {Map<string, {source: string, script: vm.Script}>} */
const scripts = new Map();
/** The text of installed packages, which tests cannot write to. @type {Map<string, string>} */
const libraries = new Map();

/**
 * The run that may take shortcuts, if there is one.
 * @type {{importers: Map<string, Function>, environment?: any, files?: Map<string, string>} | undefined}
 */
let current;

/** @param {boolean} allowed */
function begin(allowed) {
  current = allowed ? { importers: new Map() } : undefined;
}

function end() {
  for (const [path, text] of current?.files ?? []) {
    if (path.startsWith(`${settings.original}/`) && path.includes("/node_modules/")) libraries.set(path, text);
  }
  current = undefined;
}

/**
 * @template {Function} F
 * @param {F} usual
 * @param {(args: any[]) => unknown} shortcut Returns nothing where it does not apply.
 * @returns {F}
 */
function withShortcut(usual, shortcut) {
  return new Proxy(usual, {
    apply: (_, self, args) => (current && shortcut(args)) || Reflect.apply(usual, self, args),
    construct: (_, args, target) => (current && shortcut(args)) || Reflect.construct(usual, args, target),
  });
}

/**
 * @param {string} source
 * @param {any} options
 */
function scriptOf(source, options) {
  const { filename } = options;
  current?.importers.set(filename, options.importModuleDynamically);
  if (scripts.get(filename)?.source !== source) {
    scripts.set(filename, { source, script: new Script(source, { ...options, importModuleDynamically: importerFor(filename) }) });
  }
  return scripts.get(filename)?.script;
}

/**
 * Stands apart, since a closure in `scriptOf` would keep a whole run alive.
 * @param {string} filename
 * @returns {(...args: unknown[]) => any}
 */
function importerFor(filename) {
  return (...args) => current?.importers.get(filename)?.(...args) ?? Promise.reject(new Error("the test file has ended"));
}

/** Version 29 wraps a module in a function itself, and 30 leaves that to Node. */
function keepScripts() {
  vm.Script = withShortcut(
    Script,
    ([source, options]) => source?.startsWith?.('({"Object.<anonymous>":') && scriptOf(source, options),
  );
  vm.compileFunction = withShortcut(vm.compileFunction, ([source, parameters, { parsingContext, ...options } = {}]) => {
    if (!parsingContext || parsingContext !== current?.environment?.getVmContext()) return undefined;
    try {
      return scriptOf(`(function (${parameters}) {\n${source}\n})`, { ...options, lineOffset: -1 })?.runInContext(parsingContext);
    } catch {
      return undefined; // Jest goes by Node's own wording of the error.
    }
  });
}

/** @param {any} runtimes The exports of jest-runtime. */
function install(runtimes) {
  keepScripts();
  // Otherwise each use of a global such as `Object` is a call into Node, which can triple the time of a test.
  const { createContext } = vm;
  vm.createContext = withShortcut(
    createContext,
    () => marks.caller().includes("/jest-environment-node/") && createContext(vm.constants.DONT_CONTEXTIFY),
  );
  const { prototype } = runtimes.default;
  prototype.requireInternalModule = withShortcut(
    prototype.requireInternalModule,
    ([from, name]) => PLAIN_PACKAGES.has(name) && createRequire(from)(name),
  );
  runtimes.default = withShortcut(runtimes.default, ([, environment, , , files]) => {
    for (const [path, text] of libraries) files.set(path, text);
    Object.assign(/** @type {object} */ (current), { environment, files });
  });
}

module.exports = { begin, end, install };

// Has Node load its modules anew, all but those of the runner and its DOM. That takes a fraction of the time of a new process.
"use strict";

/** @type {any} */
const Module = require("node:module");
const { isModuleNamespaceObject } = require("node:util/types");

const RUNNER = /node_modules\/(@?vitest|chai|diffcatch)\//;

class Libraries {
  /** The CommonJS modules that were there before any test. They keep a cache of their own, so that tests share none. */
  #foundation = Object.assign(Object.create(null), Module._cache);
  #generation = 0;
  #hooked = false;

  constructor() {
    for (const name of ["register", "registerHooks"].filter((name) => Module[name])) {
      Module[name] = new Proxy(Module[name], { apply: (...call) => ((this.#hooked = true), Reflect.apply(...call)) });
    }
    this.registerHooks = Module.registerHooks;
    Module.syncBuiltinESMExports();
  }

  /** Node has no way to drop a loader's hooks, an addon, or an ES module that was given to `require`. */
  get canBeRenewed() {
    /** @param {any} module */
    const stays = (module) => /\.(node|mjs)$/.test(module?.filename) || isModuleNamespaceObject(module?.exports);
    const used = Object.entries(Module._cache).filter(([path, module]) => this.#foundation[path] !== module);
    return !!this.registerHooks && !this.#hooked && !used.some(([, module]) => stays(module));
  }

  /** @param {() => Promise<void>} [rebuild] Work for the foundation to do meanwhile. */
  async renew(rebuild) {
    if (this.#generation++ === 0) this.#separate();
    Module._cache = this.#foundation;
    await rebuild?.();
    Module._cache = Object.create(null);
  }

  #separate() {
    const foundation = this.#foundation;
    Module.prototype.require = new Proxy(Module.prototype.require, {
      apply: (require, module, args) => {
        const [cache, path] = [Module._cache, module.path];
        if (foundation[module.filename] === module) Module._cache = foundation;
        // Node has a shortcut for each folder's earlier requests, which takes a module that `import` has announced for one that has run.
        else module.path = path + "/.".repeat(this.#generation);
        try {
          return Reflect.apply(require, module, args);
        } finally {
          [Module._cache, module.path] = [cache, path];
        }
      },
    });
    /** @type {(specifier: string, context: any, next: Function) => {url: string}} */
    const resolve = (specifier, context, next) => {
      const found = next(specifier, context);
      // The runner names a test's library by its path, and one of its own by its name.
      const forRunner = RUNNER.test(found.url) || (RUNNER.test(context.parentURL) && !/^(file:|\/)/.test(specifier));
      if (forRunner || !found.url.startsWith("file:") || ![...context.conditions].includes("import")) return found;
      const url = new URL(found.url);
      url.searchParams.set("diffcatch", String(this.#generation));
      return { ...found, url: url.href };
    };
    this.registerHooks({ resolve });
    this.#hooked = false;
  }
}

module.exports = { Libraries };

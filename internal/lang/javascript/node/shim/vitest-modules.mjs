// The modules that a Vitest worker has loaded, which version 3 keeps otherwise than later ones.
import { createHash } from "node:crypto";
import Module, { isBuiltin } from "node:module";
import marks from "./marks.cjs";
import settings from "./settings.cjs";

const countRequired = () => Object.keys(/** @type {any} */ (Module)._cache).length;
const VITEST = /node_modules\/(@?vitest|diffcatch)\/|^@?vitest(\/|$)/;

/** @typedef {{file: string, query: string, code: string | undefined, external: string | undefined}} Loaded */

export class Modules {
  /**
   * @param {any} state Vitest's state of this worker.
   * @param {any} executor Version 3's loader.
   */
  constructor(state, executor) {
    this.graph = state.evaluatedModules;
    this.required = countRequired();
    /** What version 3 has fetched, which it would otherwise ask for again in each run. @type {Map<string, any>} */
    this.fetched = new Map();
    /** Whether Vitest has loaded one for the configuration, which it would not do again. */
    this.hadLibraries = this.inspect().native;
    if (this.graph) return;
    const fetch = executor.options.fetchModule;
    executor.options.fetchModule = async (/** @type {string} */ id) => {
      if (!this.fetched.has(id)) this.fetched.set(id, await fetch(id));
      return this.fetched.get(id);
    };
    this.root = state.config.root;
  }

  /** Is told when Node's own modules are new. */
  startOver() {
    this.required = countRequired();
  }

  /** @param {string} id One of version 3's, which may count from the project's root. */
  fileOf(id) {
    const path = id.replace(/\?.*/, "").replace(/^\/@fs/, "");
    return settings.targets.includes(this.root + path) ? this.root + path : path;
  }

  /** @param {string[]} files Those whose content has changed. */
  forget(files) {
    for (const id of this.fetched.keys()) {
      if (files.includes(this.fileOf(id)) || files.includes(this.root + this.fileOf(id))) this.fetched.delete(id);
    }
    for (const file of files) for (const node of this.graph?.fileToModulesMap.get(file) ?? []) this.graph.invalidateModule(node);
  }

  /** @returns {Loaded[]} */
  list() {
    const entries = this.graph ? [...this.graph.idToModuleMap].map(([id, node]) => [id, node.meta ?? {}]) : [...this.fetched];
    return entries.map(([id, { code, externalize }]) => ({
      file: this.fileOf(id),
      query: id.split("?")[1] ?? "",
      code,
      external: externalize,
    }));
  }

  /** Says what the targets were loaded as, and whether Node itself has loaded a module, which it keeps for good. */
  inspect() {
    /** @type {Record<number, string>} */
    const digests = {};
    let native = countRequired() > this.required;
    for (const { file, query, code, external } of this.list()) {
      const target = settings.targets.indexOf(file);
      native ||= !!external && !isBuiltin(external) && !VITEST.test(external);
      marks.noteLoad(file);
      if (target >= 0 && query.includes("raw")) marks.mark(target);
      else if (target >= 0 && code && !query) digests[target] = createHash("sha1").update(code).digest("hex");
    }
    return { digests, native };
  }
}

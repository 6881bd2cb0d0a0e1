// Runs probes. Each comes as the code of a generator that makes its arguments, and yields the promises to wait for.
"use strict";

const { isPromise } = require("node:util").types;
const { Observer, agreed } = require("./observer.cjs");
const { Performance } = require("./scene.cjs");
const settings = require("./settings.cjs");
const { OVERDUE, Surroundings, settled, within, workClock } = require("./surroundings.cjs");
const { isObject, typeOf } = require("./values.cjs");

/** @typedef {import("./values.cjs").Value} Value */
/** @typedef {NonNullable<import("./job.cjs").Orders["probes"]>[number]} Probe */
/** @typedef {{index: number, seen?: Value[], lost?: boolean}} Result */

const now = performance.now.bind(performance);
/** Watching the time takes a thread, which the probes of this many milliseconds share. */
const STRETCH = 25;
/** How much longer a probe is given that seems to have been kept from a core. */
const SECOND_CHANCE = 4;
const TROUBLE = [{ k: "crashed", t: "Trouble", n: "result" }];

class Replayer {
  /** @type {Map<string, any>} */
  #modules = new Map();
  /** @type {Surroundings | undefined} */
  #surroundings;
  /** @type {Set<string>} */
  #told = new Set();
  #lost = 0;

  /** @param {import("./job.cjs").Job} job */
  constructor(job) {
    this.job = job;
    this.probes = job.orders.probes ?? [];
    this.observer = new Observer(job.orders.hidden);
  }

  get isOver() {
    return this.job.isLate || this.#lost >= this.job.orders.mostLost;
  }

  /** @param {(specifier: string) => unknown} load */
  async calls(load) {
    const surroundings = (this.#surroundings = new Surroundings(this.job.scope, true));
    for (const name of this.job.orders.modules) {
      try {
        this.#modules.set(name, await load(name.startsWith("/") ? settings.copy + name : name));
      } catch (error) {
        this.job.write({ failure: String(error) });
      }
    }
    await surroundings.wasTroubled();
    this.#start();
    // Probes that are run alone can be told apart as the cause of trouble.
    for (let next = 0, alone = 0, chance = 1; next < this.probes.length && !this.isOver;) {
      const worked = workClock();
      const results = await this.#stretch(next, next < alone ? 0 : STRETCH, chance);
      if (await surroundings.wasTroubled()) {
        if (results.length > 1) alone = next + results.splice(0).length;
        else results[0].seen = TROUBLE;
      }
      const last = results.at(-1);
      chance = last?.lost && last.seen && chance === 1 && worked() < this.probes[last.index].limit / 2 ? SECOND_CHANCE : 1;
      if (chance > 1) results.pop();
      this.#write(results);
      next += results.length;
    }
  }

  /**
   * Runs probes for a time, or up to one that has to wait. Those before it are then written, so that a hang is known to be its own.
   * @param {number} first
   * @param {number} time
   * @param {number} chance
   * @returns {Promise<Result[]>} One that is lost has an empty `seen` if it was busy, and none if it was waiting.
   */
  async #stretch(first, time, chance) {
    /** @type {Result[]} */
    const results = [];
    const [until, limit] = [now() + time, this.probes[first].limit * chance];
    /** @type {any} */
    let running;
    /** @type {any} */
    let step = within(limit + time, () => {
      for (let index = first; ;) {
        const step = (running = this.#call(this.probes[index])).next();
        if (!step.done) return step;
        results.push({ index, seen: step.value, ...this.job.trace.take() });
        if (++index === this.probes.length || now() >= until) return undefined;
      }
    });
    if (!step) return results;
    const index = first + results.length;
    if (step !== OVERDUE) this.#note(results);
    while (step !== OVERDUE && !step.done) {
      const outcome = await settled(limit, step.value);
      if (outcome === OVERDUE) return [...results, { index, lost: true, ...this.job.trace.take() }];
      step = within(limit, () => ("error" in outcome ? running.throw(outcome.error) : running.next(outcome.value)));
    }
    return [...results, { index, seen: step.value ?? [], lost: step === OVERDUE, ...this.job.trace.take() }];
  }

  /** @param {Result[]} results They may be written again. */
  #note(results) {
    if (results.length > 0) this.job.write(...results);
  }

  /** @param {Result[]} results */
  #write(results) {
    this.#lost += results.filter((result) => result.lost).length;
    this.#note(results);
  }

  /** Tells what loading has reached. */
  #start() {
    if (!this.job.loadedAt) this.job.write({ loading: this.job.trace.take().marks });
    this.job.loaded();
  }

  /**
   * A probe that reads the clock is run on a later day too.
   * @param {Probe} probe
   * @returns {Generator<Promise<unknown>, Value[], any>}
   */
  *#call(probe) {
    const surroundings = /** @type {Surroundings} */ (this.#surroundings);
    surroundings.later = surroundings.clockWasRead = false;
    const seen = yield* this.#callOnce(probe);
    if (!probe.later || !surroundings.clockWasRead) return seen;
    surroundings.later = true;
    const again = yield* this.#callOnce(probe);
    return seen.map((root, index) => agreed(root, again[index]));
  }

  /**
   * @param {Probe} probe
   * @returns {Generator<Promise<unknown>, Value[], any>}
   */
  *#callOnce(probe) {
    const { observer } = this;
    let made;
    try {
      made = yield* this.#compile(probe)(this);
    } catch {
      return [];
    }
    const [items, call, callee, isMethod] = /** @type {[unknown[], (items: unknown[]) => any, string, boolean]} */ (made);
    let result;
    let returned = false;
    try {
      result = call(items);
      returned = true;
      result = yield* this.settle(callee, result);
    } catch (error) {
      if (!returned) this.#tell("threw", callee);
      return [{ ...observer.raised(error), n: "result" }];
    }
    const after = items.flatMap((item, index) =>
      typeof item === "object" && item ? [{ ...observer.observe(item), n: String(index) }] : [],
    );
    /** @type {Value} */
    const seen = isMethod && result === items[0] ? { k: "object", t: typeOf(result) } : observer.observe(result, true);
    if (seen.i && isObject(result) && Symbol.asyncIterator in result) seen.i.push(yield observer.collect(result));
    return [{ ...seen, n: "result" }, ...after];
  }

  /** @param {Probe} probe */
  #compile(probe) {
    return new this.job.scope.Function(`"use strict"; return ${probe.code}`)();
  }

  /**
   * What a probe's code calls for an export.
   * @param {string} module
   * @param {string} name
   */
  get(module, name) {
    const exported = this.#modules.get(module);
    if (name === "default") return exported.default ?? exported;
    return exported[name] ?? exported.default[name];
  }

  /**
   * What a probe's code passes each result through.
   * @param {string} callee
   * @param {unknown} result
   * @returns {Generator<Promise<unknown>, any, any>}
   */
  *settle(callee, result) {
    if (!isPromise(result)) return result;
    this.#tell("promised", callee);
    return yield result;
  }

  /** @type {(fact: "promised" | "threw", callee: string) => void} */
  #tell = (fact, callee) => {
    if (!this.#told.has(fact + callee)) this.job.write({ [fact]: callee });
    this.#told.add(fact + callee);
  };

  /**
   * Stands in the place of a test, and registers it once for each of its probes.
   * @param {string} name
   * @param {any} test
   * @param {(performance: Performance) => Promise<void>} body
   */
  scene(name, test, body) {
    const surroundings = (this.#surroundings ??= new Surroundings(this.job.scope, false));
    this.#start();
    test.skip("none", () => {});
    for (const [index, probe] of this.probes.entries()) {
      if (probe.scene !== name) continue;
      const perform = async () => {
        if (this.isOver) return;
        surroundings.later = !!probe.later;
        const performance = new Performance(this.observer, this.#compile(probe));
        const started = within(probe.limit * SECOND_CHANCE, () => body(performance));
        const lost = started === OVERDUE || (await settled(probe.limit, started)) === OVERDUE;
        const seen = (await surroundings.wasTroubled()) || lost ? [] : performance.seen();
        this.#write([{ index, seen, lost, ...this.job.trace.take() }]);
      };
      test(String(index), perform, 2 ** 30);
    }
  }

  close() {
    this.#surroundings?.close();
  }
}

module.exports = { Replayer };

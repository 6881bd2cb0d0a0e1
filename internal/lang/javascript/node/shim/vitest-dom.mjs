// Is loaded ahead of a Vitest worker that will have a DOM, since only the caller of its set-up gets the means to end it.
import renewal from "./vitest-renewal.cjs";

process.execArgv = process.execArgv.filter((option) => !option.includes(import.meta.url));

const [runtime, legacyRuntime] = ["vitest/runtime", "vitest/environments"];
const { jsdom } = (await import(runtime).catch(() => import(legacyRuntime))).builtinEnvironments;
const { setup } = jsdom;

jsdom.setup = async (/** @type {object} */ scope, /** @type {object} */ options) => {
  let window = await setup.call(jsdom, scope, options);
  renewal.offerDom(async () => {
    await window.teardown(scope);
    window = await setup.call(jsdom, scope, options);
  });
  return { teardown: () => window.teardown(scope) };
};

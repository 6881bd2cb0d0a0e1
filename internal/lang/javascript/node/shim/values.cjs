// Turns data into diffcatch's value tree. Nothing here uses instanceof, since the tests may have a realm of their own.
"use strict";

const { isDate, isMap, isRegExp, isSet, isTypedArray } = require("node:util").types;

/** @typedef {{k: string, t?: string, s?: string, n?: string, i?: Value[]}} Value */

const MOST_ITEMS = 100;

/** @param {any} value */
const typeOf = (value) => String(Object.getPrototypeOf(value)?.constructor?.name || (value[Symbol.toStringTag] ?? ""));

/** @param {any} value */
const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";

/**
 * @param {unknown} value
 * @returns {Value | undefined}
 */
function primitive(value) {
  switch (typeof value) {
    case "string":
      // Half of a surrogate pair would not survive as UTF-8.
      return /\p{Surrogate}/u.test(value) ? undefined : { k: "text", t: "string", s: value };
    case "number":
      if (Object.is(value, -0)) return { k: "float", t: "number", s: "-0" };
      return {
        k: Number.isSafeInteger(value) ? "int" : "float",
        t: "number",
        s: String(value).replace(/^Inf/, "+Inf").replace("inity", ""),
      };
    case "bigint":
      return { k: "int", t: "bigint", s: String(value) };
    case "boolean":
      return { k: "bool", t: "boolean", s: String(value) };
  }
  return value === null || value === undefined ? { k: "null", s: String(value) } : undefined;
}

/** @param {any} value */
function isPlain(value) {
  const { propertyIsEnumerable } = Object.prototype;
  if (typeof value !== "object" || Symbol.iterator in value || Symbol.asyncIterator in value) return false;
  return (
    /^(Object)?$/.test(typeOf(value)) && !Object.getOwnPropertySymbols(value).some((key) => propertyIsEnumerable.call(value, key))
  );
}

/** @param {Date} date Its parts are easier to vary than its text. */
function partsOf(date) {
  if (Number.isNaN(date.getTime())) return [];
  const day = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
  return [...day, date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds(), date.getUTCMilliseconds()];
}

/**
 * @param {any} value
 * @param {(item: unknown) => Value} inner Turns what it holds.
 * @returns {Value | undefined} undefined unless a literal can stand for it.
 */
function data(value, inner) {
  if (!isObject(value)) return primitive(value);
  const t = typeOf(value);
  /** @type {(t: string, items: unknown[]) => Value} */
  const made = (t, items) => ({ k: "call", t, s: `new ${t}`, i: items.map((item) => primitive(item) ?? inner(item)) });
  if (isDate(value)) return made("Date", partsOf(value));
  if (isRegExp(value)) return made("RegExp", [value.source, value.flags]);
  if (t === "URL" || t === "URLSearchParams") return made(t, [String(value)]);
  if (Array.isArray(value) || isTypedArray(value)) {
    if (value.length > MOST_ITEMS) return undefined;
    if (t === "Buffer" || t === "Uint8Array") return { k: "bytes", t, s: String.fromCharCode(.../** @type {any} */ (value)) };
    return {
      k: "list",
      t: Array.isArray(value) ? undefined : t,
      i: Array.from(/** @type {any} */ (value), (item) => inner(item)),
    };
  }
  if (isSet(value) && t === "Set" && value.size <= MOST_ITEMS) return { k: "list", t, i: [...value].map((item) => inner(item)) };
  if (isMap(value) && t === "Map" && value.size <= MOST_ITEMS)
    return { k: "map", t, i: [...value].flat().map((item) => inner(item)) };
  if (!isPlain(value) || Object.keys(value).length > MOST_ITEMS) return undefined;
  return { k: "record", i: Object.keys(value).map((n) => ({ ...inner(value[n]), n })) };
}

module.exports = { data, isObject, primitive, typeOf };

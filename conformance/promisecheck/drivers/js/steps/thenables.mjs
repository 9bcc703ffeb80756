// Thenables that are not the target's own promises.

import { deferredBy, EnginePromise } from "../adapter.mjs";

/** @type {any[]} */
export const PRIMITIVES = [Number.prototype, String.prototype, Boolean.prototype];

/** @type {Record<string, () => object>} */
const FORMS = {
  object: () => ({}),
  function: () => () => {},
  bare: () => Object.create(null),
  array: () => [],
};

/** @param {() => any} get gives `then` @returns {object} */
export function makeThenable(get, form = "object") {
  if (form === "inherited") return Object.create(makeThenable(get));
  return Object.defineProperty(FORMS[form](), "then", { get });
}

/** One of the engine's own promises, which never counts as unhandled. */
export function foreignDeferred() {
  const made = deferredBy(EnginePromise)();
  made.promise.catch(() => {});
  return made;
}

// Thenables that are not the target's own promises.

import { EnginePromise } from "../adapter.mjs";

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
  const made = /** @type {any} */ ({});
  made.promise = new EnginePromise((resolve, reject) => Object.assign(made, { resolve, reject }));
  made.promise.catch(() => {});
  return made;
}

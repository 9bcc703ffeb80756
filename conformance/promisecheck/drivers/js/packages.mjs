// How to call well-known packages whose exports do not carry our names.
// An entry translates calling conventions, and never counts, queues, orders or guards.

/** @typedef {(exported: any, major: number, require: (name: string) => any) => object} Translation */

/** @type {Record<string, Translation>} */
export const PACKAGES = {
  // co 3 gives a thunk, and has no wrap.
  co: (co, major) =>
    major >= 4
      ? { co: (/** @type {any} */ body) => co(body), wrap: co.wrap }
      : {
          co: (/** @type {any} */ body) =>
            new Promise((resolve, reject) =>
              co(body)((/** @type {any} */ error, /** @type {any} */ value) =>
                error ? reject(error) : resolve(value),
              ),
            ),
        },

  bluebird: (Bluebird) => ({
    Promise: Bluebird,
    co: (/** @type {any} */ body) => Bluebird.coroutine(body)(),
    wrap: (/** @type {any} */ body) => Bluebird.coroutine(body),
    traits: { yieldables: "promises" },
  }),
};

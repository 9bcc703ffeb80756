// The executor layer's `many` step: a run that waits for many items, and checks them itself.

import { newDeferred, spelled, starter, viaOf } from "./bodies.mjs";
import { keyAt } from "./yieldables.mjs";

/** @typedef {import("../run.mjs").Run} Run */
/** @typedef {import("../run.mjs").Step} Step */
/** @typedef {import("./bodies.mjs").Body} Body */
/** @typedef {(result: any, fails: boolean) => any} Maker makes an item that gives a result, or fails with it */

/**
 * What settles each pending item goes into `later`.
 * @param {Run} run @param {(() => void)[]} later @returns {Record<string, Maker>}
 */
function makers(run, later) {
  /** @type {Maker} */
  function pending(result, fails) {
    const { promise, resolve, reject } = newDeferred(run);
    if (fails) promise.then(undefined, () => {});
    later.push(() => (fails ? reject : resolve)(result));
    return promise;
  }

  return {
    pending,
    promise(result, fails) {
      const made = pending(result, fails);
      later.pop()?.();
      return made;
    },
    thenable: (result, fails) => ({
      then: (/** @type {any} */ resolve, /** @type {any} */ reject) =>
        (fails ? reject : resolve)(result),
    }),
    thunk: (result, fails) => (/** @type {Function} */ done) =>
      fails ? done(result) : done(null, result),
    // biome-ignore lint/correctness/useYield: it ends without waiting.
    *generator(result, fails) {
      if (fails) throw result;
      return result;
    },
    plain: (result) => result,
  };
}

/** @param {any[]} members */
export const keyed = (members) =>
  Object.fromEntries(members.map((member, index) => [keyAt(index), member]));

/** @param {any} before @returns {() => Body} */
const addOne = (before) =>
  function* () {
    return (yield before) + 1;
  };

/** Starts the run of a `many` step, and gives its promise. @param {Run} run @param {Step} step */
export function startMany(run, step) {
  const { shape, size, item = "promise", rejecting = false } = step;
  const isChain = shape === "line" || shape === "nest";
  const fails = (/** @type {number} */ i) => rejecting && (shape === "sequence" || i === size - 1);
  // A failure is no Error, as making 20,000 stack traces takes long.
  const resultAt = (/** @type {number} */ i) => (fails(i) ? { failure: i } : i);
  const results = Array.from({ length: isChain ? 1 : size }, (_, i) => resultAt(i));
  /** @type {(() => void)[]} */
  const later = [];
  const make = makers(run, later)[item];
  const items = results.map((result, i) => make(result, fails(i)));
  const start = (/** @type {() => Body} */ body) => starter(run, viaOf(run, step), body)();

  /** @returns {Body} */
  function* sequence() {
    for (const [i, each] of items.entries()) {
      try {
        if ((yield each) !== i || rejecting) return false;
      } catch (error) {
        if (error !== results[i]) throw error;
      }
    }
    return true;
  }

  /** @returns {Body} */
  function* oneYield() {
    try {
      const result = yield yielded;
      return !rejecting && spelled(run, result) === spelled(run, expected);
    } catch (error) {
      if (error !== results.at(-1)) throw error;
      return rejecting;
    }
  }

  /** @type {any[]} */
  let [yielded, expected] = [items, results];
  if (shape === "dict") [yielded, expected] = [keyed(items), keyed(results)];
  else if (isChain) {
    [yielded, expected] = [items[0], size];
    for (let links = 0; links < size; links++) {
      yielded = shape === "line" ? start(addOne(yielded)) : addOne(yielded)();
    }
  }
  const promise = start(shape === "sequence" ? sequence : oneYield);
  for (const settle of shape === "sequence" ? later : later.reverse()) settle();
  return promise;
}

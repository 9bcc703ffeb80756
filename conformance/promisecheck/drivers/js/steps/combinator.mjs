// The steps that the combinator layer adds to the promise layer's.

import { argument, LayerRun, steps as promiseSteps } from "./promise.mjs";

export { LayerRun };

/** @type {Steps<LayerRun>} */
export const steps = {
  ...promiseSteps,

  finally(run, { id, of, callback }) {
    run.log({ event: "attached_finally", promise: id, of, callback: callback?.id });
    run.keep(id, run.get(of).finally(...(callback ? [argument(run, callback)] : [])));
  },

  combine(run, { id, combinator, inputs: names = [] }) {
    const inputs = names.map((/** @type {string} */ name) => run.get(name));
    const shown = inputs.map((/** @type {any} */ input) => run.show(input));
    run.log({ event: "combined", promise: id, combinator, inputs: shown });
    run.tallies.set(id, () => run.show(inputs));
    run.keep(id, run.api[combinator](inputs));
  },

  combine_many(run, { step: _, id, ...shape }) {
    run.log({ event: "combined_many", promise: id, ...shape });
    const { combinator, size, timing = "settled", rejecting = false, last_differs = false } = shape;
    const rejects = (/** @type {number} */ i) => rejecting !== (last_differs && i === size - 1);
    const made = Array.from({ length: size }, () => run.api.deferred());
    const reason = (/** @type {number} */ i) =>
      run.api.traits.reasons === "exceptions" ? Object.assign(new Error(), { name: i }) : i;
    const settle = (/** @type {number} */ i) =>
      rejects(i) ? made[i].reject(reason(i)) : made[i].resolve(i);
    const indexes = [...made.keys()];

    if (timing === "settled" || timing === "plain") indexes.forEach(settle);
    const inputs = indexes.map((i) => (timing === "plain" && !rejects(i) ? i : made[i].promise));
    run.keep(id, run.api[combinator](inputs));
    if (timing === "ascending") indexes.forEach(settle);
    if (timing === "descending") indexes.reverse().forEach(settle);
  },
};

// The bodies that the executor layer starts, and the ways of starting them.

import { engineDeferred, keyAt, spell } from "./yieldables.mjs";

/** @typedef {import("./run.mjs").Run} Run */
/** @typedef {import("./run.mjs").Step} Step */
/** @typedef {Generator<any, any, any>} Body */

/** @param {Run} run @param {any} value */
export const spelled = (run, value) => spell(value, run.values.names);

/** @param {Run} run */
export const newDeferred = (run) => (run.api.deferred ?? engineDeferred)();

/** @param {Run} run @param {Step} step */
export function viaOf({ api }, step) {
  return step.via ?? (api.co ? "co" : api.wrap ? "wrap" : "await");
}

/** The engine awaits each thing that the body yields, and returns what it returns. @param {Body} body */
async function natively(body) {
  let next = body.next();
  while (!next.done) {
    let value;
    try {
      value = await next.value;
    } catch (error) {
      next = body.throw(error);
      continue;
    }
    next = body.next(value);
  }
  return next.value;
}

/** Gives a function that starts `body`. @param {Run} run @param {string} via @param {(...args: any[]) => Body} body @returns {Function} */
export function starter({ api, state }, via, body) {
  if (via === "co") return () => api.co(body);
  if (via === "wrap") return api.wrap(body);
  if (via === "await") return () => natively(body());
  state.shared ??= api.wrap(function* (/** @type {() => Body} */ inner) {
    return yield* inner();
  });
  return () => state.shared(body);
}

/** The generator function for a step with a body. @param {Run} run @param {Step} step */
export function routine(run, { id, body = [], returns = "undefined", throws }) {
  /** @param {string} event @param {string} state @param {any} value */
  const log = (event, state, value) =>
    run.log({ event, body: id, state, value: spelled(run, value) });

  /** @param {Step[]} steps @returns {Body} */
  function* block(steps) {
    for (const [index, step] of steps.entries()) {
      if (step.step === "finally") {
        try {
          return yield* block(steps.slice(index + 1));
        } finally {
          run.log({ event: "cleaning_up", body: id });
          yield* block(step.body ?? []);
        }
      } else if (step.step === "yield") {
        const value = run.get(step.value);
        run.log({ event: "yielded", body: id, value: run.show(value) });
        try {
          log("resumed", "fulfilled", yield value);
        } catch (error) {
          log("resumed", "rejected", error);
          if (step.escapes) throw error;
        }
      } else run.perform([step]);
    }
  }

  return function* (/** @type {any[]} */ ...args) {
    run.log({ event: "began", body: id, arguments: args.map((arg) => spelled(run, arg)) });
    try {
      yield* block(body);
      if (throws) throw run.get(throws);
    } catch (error) {
      log("ended", "rejected", error);
      throw error;
    }
    log("ended", "fulfilled", run.get(returns));
    return run.get(returns);
  };
}

/** Starts the run of a `many` step, and gives its promise. @param {Run} run @param {Step} step */
export function startMany(run, step) {
  const { shape, size, item = "promise", rejecting = false } = step;
  const start = (/** @type {() => Body} */ body) => starter(run, viaOf(run, step), body)();
  const count = shape === "line" || shape === "nest" ? 1 : size;
  // A failure is no Error, as making 20,000 stack traces takes long.
  const fails = (/** @type {number} */ i) => rejecting && (shape === "sequence" || i === size - 1);
  const results = Array.from({ length: count }, (_, i) => (fails(i) ? { failure: i } : i));
  /** @type {(() => void)[]} */
  const later = [];

  /** @type {Record<string, (result: any, fails: boolean) => any>} */
  const makers = {
    pending(result, fails) {
      const { promise, resolve, reject } = newDeferred(run);
      if (fails) promise.then(undefined, () => {});
      later.push(() => (fails ? reject : resolve)(result));
      return promise;
    },
    promise(result, fails) {
      const promise = makers.pending(result, fails);
      later.pop()?.();
      return promise;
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
  const items = results.map((result, i) => makers[item](result, fails(i)));

  /** @param {any} before @returns {Body} */
  function* addOne(before) {
    return (yield before) + 1;
  }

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

  /** @param {any} yielded @param {any} expected */
  const expecting = (yielded, expected) =>
    function* () {
      try {
        const result = /** @type {unknown} */ (yield yielded);
        return !rejecting && spelled(run, result) === spelled(run, expected);
      } catch (error) {
        if (error !== results.at(-1)) throw error;
        return rejecting;
      }
    };
  const keyed = (/** @type {any[]} */ list) =>
    Object.fromEntries(list.map((each, i) => [keyAt(i), each]));
  /** @param {(last: any) => any} link */
  const chain = (link) => Array.from({ length: size }).reduce(link, items[0]);

  /** @type {Record<string, () => () => Body>} */
  const bodies = {
    sequence: () => sequence,
    list: () => expecting(items, results),
    dict: () => expecting(keyed(items), keyed(results)),
    line: () =>
      expecting(
        chain((last) =>
          start(function* () {
            return yield* addOne(last);
          }),
        ),
        size,
      ),
    nest: () => expecting(chain(addOne), size),
  };
  const promise = start(bodies[shape]());
  for (const settle of shape === "sequence" ? later : later.reverse()) settle();
  return promise;
}

// The steps of the executor layer.

import { Run } from "../run.mjs";
import { routine, spell, starter, viaOf } from "./bodies.mjs";
import { engineDeferred, makeThenable, watch } from "./thenables.mjs";

/** @typedef {import("./bodies.mjs").Body} Body */

const QUIET_JOBS = 8;

/** @type {Record<string, () => object>} */
const INSTANCES = {
  custom: () => new (class {})(),
  date: () => new Date(0),
  map: () => new Map(),
};

export class LayerRun extends Run {
  /** @param {Api} api */
  static features = (api) =>
    api.nativeAwait || api.traits.yieldables === "await" ? ["await"] : [];

  /** What takes the answers for each promise, thenable and thunk. */
  answers = new Map();
  /** What each collection held when it was made. */
  contents = new Map();
  /** The wrapped function that runs have in common. @type {any} */
  shared;

  /** @type {() => Deferred} */
  deferred = this.api.deferred ?? engineDeferred;

  async finish() {
    for (const [name, before] of this.contents) {
      const made = this.get(name);
      const now = spell(this, Array.isArray(made) ? [...made] : { ...made });
      if (now !== before) this.log({ event: "altered", name, now });
    }
  }
}

/** The answers of a promise, thenable or thunk. Each caller gets all of them, in order. */
class Answers {
  /** @type {[number, any[]][]} */
  given = [];

  /** @type {(() => void)[]} */
  callers = [];

  /** @param {Function[]} callbacks */
  ask(...callbacks) {
    let heard = 0;
    const catchUp = () => {
      while (heard < this.given.length) {
        const [which, args] = this.given[heard++];
        callbacks[which].call(undefined, ...args);
      }
    };
    this.callers.push(catchUp);
    catchUp();
  }

  /** @param {number} which of a caller's callbacks to call @param {any[]} args */
  give(which, args) {
    this.given.push([which, args]);
    for (const catchUp of [...this.callers]) catchUp();
  }
}

/** @param {LayerRun} run @param {string[]} names */
const getAll = (run, names) => names.map((name) => run.get(name));

/** @param {any[]} members */
const keyed = (members) =>
  Object.fromEntries(members.map((member, i) => [["z", "a", "length"][i] ?? `k${i}`, member]));

/** The function that the target calls: a thunk, or a thenable's `then`. @param {LayerRun} run @param {Step} step */
function answering(run, { id, throws }) {
  const answers = new Answers();
  run.answers.set(id, answers);
  return (/** @type {any} */ first, /** @type {any} */ second) => {
    run.log({ event: "asked", name: id });
    answers.ask(first, second);
    if (!throws) return;
    run.log({ event: "settling", name: id, how: "throw", value: run.show(run.get(throws)) });
    throw run.get(throws);
  };
}

/** @param {LayerRun} run @param {Step} step */
function settle(run, { step: how, of, value: name }) {
  const value = run.get(name);
  run.log({ event: "settling", name: of, how, value: run.show(value) });
  run.answers.get(of).give(how === "resolve" ? 0 : 1, [value]);
  run.log({ event: "returned" });
}

/** @param {LayerRun} run @param {string} name @param {any} promise */
function logOutcome(run, name, promise, inFull = true) {
  watch(run.values.bind(name, promise), (state, value) =>
    run.log({ event: "settled", name, state, value: inFull ? spell(run, value) : run.show(value) }),
  );
}

/** Logs a tick in each of a chain of jobs, until the trace has long had nothing else. @param {LayerRun} run */
function chainJobs(run, quiet = -1) {
  const { promise, resolve } = run.deferred();
  const { length } = run.trace;
  resolve();
  promise.then(() => {
    const quietNow = run.trace.length === length ? quiet + 1 : 0;
    run.log({ event: "ticked" });
    if (quietNow < QUIET_JOBS) chainJobs(run, quietNow);
  });
}

/**
 * An item of a `many` step. What settles a pending one goes into `later`.
 * @param {LayerRun} run @param {string} kind @param {number} index @param {boolean} fails @param {(() => void)[]} later
 */
function itemOf(run, kind, index, fails, later) {
  const result = fails ? { index } : index; // No Error, as 20,000 stack traces take long.
  /** @type {(resolve: Function, reject: Function) => void} */
  const then = (resolve, reject) => (fails ? reject : resolve)(result);
  if (kind === "plain") return result;
  if (kind === "thenable") return { then };
  if (kind === "thunk")
    return (/** @type {any} */ done) => (fails ? done(result) : done(null, result));
  if (kind === "generator") return endingWith(result, fails);
  const { promise, resolve, reject } = run.deferred();
  if (fails) promise.then(undefined, () => {});
  if (kind === "pending") later.push(() => then(resolve, reject));
  else then(resolve, reject);
  return promise;
}

/** @param {any} result @param {boolean} fails */
// biome-ignore lint/correctness/useYield: it ends without waiting.
function* endingWith(result, fails) {
  if (fails) throw result;
  return result;
}

/** @param {any} before @returns {() => Body} */
const addOne = (before) =>
  function* () {
    return (yield before) + 1;
  };

/** @param {any[]} items @param {boolean} rejecting @returns {() => Body} */
const resultsOf = (items, rejecting) =>
  function* () {
    const results = [];
    for (const item of items) {
      try {
        results.push(rejecting ? [yield item] : yield item);
      } catch (error) {
        if (!rejecting) throw error;
        results.push(/** @type {any} */ (error)?.index ?? error);
      }
    }
    return results;
  };

/** @type {Steps<LayerRun>} */
export const steps = {
  deferred(run, { id, foreign, unhandled }) {
    run.log({ event: "made", name: id, kind: foreign ? "foreign" : "promise" });
    const { promise, resolve, reject } = foreign ? engineDeferred() : run.deferred();
    if (!unhandled) promise.then(undefined, () => {});
    const answers = new Answers();
    answers.ask(resolve, reject);
    run.answers.set(id, answers);
    run.values.bind(id, foreign ? { then: promise.then.bind(promise) } : promise);
  },

  thenable(run, step) {
    const { id, throws, unreadable, callable } = step;
    const then = answering(run, step);
    const read = () => {
      if (unreadable) throw run.get(unreadable);
      return then;
    };
    const reason = unreadable && run.show(run.get(unreadable));
    run.log({ event: "made", name: id, kind: "thenable", throws: !!throws, unreadable: reason });
    run.values.bind(id, makeThenable(read, callable ? "function" : "object"));
  },

  thunk(run, step) {
    run.log({ event: "made", name: step.id, kind: "thunk", throws: !!step.throws });
    const ask = answering(run, step);
    run.values.bind(step.id, (/** @type {Function} */ done) => ask(done, undefined));
  },

  resolve: settle,
  reject: settle,

  call_back(run, { of, arguments: names = [] }) {
    run.log({ event: "calling_back", name: of, arguments: names });
    run.answers.get(of).give(0, getAll(run, names));
    run.log({ event: "returned" });
  },

  instance: (run, { id, of_class = "date" }) => run.values.bind(id, INSTANCES[of_class]()),

  collection(run, { id, members = [], keyed: isDict = false }) {
    const made = isDict ? keyed(getAll(run, members)) : getAll(run, members);
    run.log({ event: "collected", name: id, members, keyed: isDict });
    run.contents.set(id, spell(run, made)); // Once it has a name, it is spelt by that.
    run.values.bind(id, made);
  },

  nested(run, step) {
    const { id, form = "generator" } = step;
    run.log({ event: "made", name: id, kind: form });
    run.values.bind(id, form === "generator" ? routine(run, step)() : routine(run, step));
  },

  start(run, step) {
    const { id, arguments: names = [] } = step;
    const via = viaOf(run, step);
    const yieldables = via === "await" ? "await" : (run.api.traits.yieldables ?? "co");
    const start = starter(run, via, routine(run, step));
    run.log({ event: "starting", name: id, via, arguments: names, yieldables });
    const promise = start(...getAll(run, names));
    run.log({ event: "returned", name: id });
    logOutcome(run, id, promise);
  },

  count_jobs(run) {
    run.log({ event: "counting" });
    chainJobs(run);
  },

  many(run, step) {
    const { id, shape, size, item = "promise", rejecting = false } = step;
    const start = (/** @type {() => Body} */ body) => starter(run, viaOf(run, step), body)();
    const isChain = shape === "line" || shape === "nest";
    /** @type {(() => void)[]} */
    const later = [];
    let items = Array.from({ length: isChain ? 1 : size }, (_, i) => {
      const fails = rejecting && (shape === "sequence" || i === size - 1);
      return itemOf(run, item, i, fails, later);
    });
    if (shape === "list" || shape === "dict") items = [shape === "dict" ? keyed(items) : items];
    for (let links = 0; isChain && links < size; links++) {
      items = [shape === "line" ? start(addOne(items[0])) : addOne(items[0])()];
    }
    const promise = start(resultsOf(items, rejecting));
    for (const settle of shape === "sequence" ? later : later.reverse()) settle();
    logOutcome(run, id, promise, shape === "dict");
  },
};

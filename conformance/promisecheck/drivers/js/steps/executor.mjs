// The steps of the executor layer.

import { newDeferred, routine, spelled, starter, viaOf } from "./bodies.mjs";
import { keyed, startMany } from "./many.mjs";
import { makeThenable } from "./thenables.mjs";
import { Answers, alterationOf, chainJobs, engineDeferred } from "./yieldables.mjs";

/** @typedef {import("../run.mjs").Run} Run */
/** @typedef {import("../run.mjs").Step} Step */

/** @type {Record<string, () => object>} */
const INSTANCES = {
  custom: () => new (class {})(),
  date: () => new Date(0),
  map: () => new Map(),
};

/** @param {import("../adapter.mjs").Api} api */
export const features = (api) =>
  api.nativeAwait || api.traits.yieldables === "await" ? ["await"] : [];

export const newState = () => ({
  /** What takes the answers for each promise, thenable and thunk. */
  answers: new Map(),
  /** Tests of whether each collection has changed. */
  alterations: new Map(),
  /** The wrapped function that runs have in common. */
  shared: undefined,
});

/** The function that the target calls: a thunk, or a thenable's `then`. @param {Run} run @param {Step} step */
function answering(run, { id, throws }) {
  const answers = new Answers();
  run.state.answers.set(id, answers);
  return (/** @type {any} */ first, /** @type {any} */ second) => {
    run.log({ event: "asked", name: id });
    answers.ask(first, second);
    if (!throws) return;
    run.log({ event: "settling", name: id, how: "throw", value: run.show(run.get(throws)) });
    throw run.get(throws);
  };
}

/** @param {Run} run @param {Step} step */
function settle(run, { step: how, of, value: name }) {
  const value = run.get(name);
  run.log({ event: "settling", name: of, how, value: run.show(value) });
  run.state.answers
    .get(of)
    .give((/** @type {Function} */ resolve, /** @type {Function} */ reject) =>
      (how === "resolve" ? resolve : reject)(value),
    );
  run.log({ event: "returned" });
}

/** @param {Run} run @param {string} name @param {any} promise */
function watch(run, name, promise) {
  const record = (/** @type {string} */ state) => (/** @type {any} */ value) =>
    run.log({ event: "settled", name, state, value: spelled(run, value) });
  run.values.bind(name, promise);
  promise.then(record("fulfilled"), record("rejected"));
}

/** @type {import("../run.mjs").Steps} */
export const steps = {
  deferred(run, { id, foreign, unhandled }) {
    run.log({ event: "made", name: id, kind: foreign ? "foreign" : "promise" });
    const { promise, resolve, reject } = foreign ? engineDeferred() : newDeferred(run);
    if (!unhandled) promise.then(undefined, () => {});
    const answers = new Answers();
    answers.ask(resolve, reject);
    run.state.answers.set(id, answers);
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
    const args = names.map((/** @type {string} */ name) => run.get(name));
    run.log({ event: "calling_back", name: of, arguments: names });
    run.state.answers.get(of).give((/** @type {Function} */ done) => done(...args));
    run.log({ event: "returned" });
  },

  instance: (run, { id, of_class = "date" }) => run.values.bind(id, INSTANCES[of_class]()),

  collection(run, { id, members = [], keyed: isDict = false }) {
    /** @type {any[]} */
    const list = members.map((/** @type {string} */ name) => run.get(name));
    const made = isDict ? keyed(list) : list;
    run.log({ event: "collected", name: id, members, keyed: isDict });
    run.state.alterations.set(id, alterationOf(run.values.bind(id, made)));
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
    const promise = start(...names.map((/** @type {string} */ name) => run.get(name)));
    run.log({ event: "returned" });
    watch(run, id, promise);
  },

  count_jobs(run) {
    run.log({ event: "counting" });
    chainJobs(
      () => newDeferred(run),
      run.trace,
      () => run.log({ event: "ticked" }),
    );
  },

  many: (run, step) => watch(run, step.id, startMany(run, step)),
};

/** @param {Run} run */
export async function finish(run) {
  for (const [name, altered] of run.state.alterations) {
    if (altered()) run.log({ event: "altered", name });
  }
}

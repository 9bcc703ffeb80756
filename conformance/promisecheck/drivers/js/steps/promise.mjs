// The steps of the promise layer.

import { runs } from "../show.mjs";
import { foreignDeferred, makeThenable, PRIMITIVES } from "./thenables.mjs";

/** @typedef {import("../run.mjs").Run} Run */
/** @typedef {import("../run.mjs").Step} Step */

export const features = () => ["then"];

export const newState = () => ({
  /** The names of the promises to probe. */
  promises: [],
  /** Resolving functions, by promise. */
  resolvers: new Map(),
  /** The calls of `then` and the answers given from outside, by thenable. */
  thenables: new Map(),
  /** Functions that give each tally at the end. */
  tallies: new Map(),
  tainted: false,
});

/** @param {Run} run @param {string} name @param {any} promise */
export function keep(run, name, promise) {
  if (typeof promise?.then !== "function") {
    run.log({ event: "no_promise", promise: name, value: run.show(promise) });
  }
  run.values.bind(name, promise);
  run.state.promises.push(name);
}

/** What to pass where a handler belongs. @param {Run} run @param {Step | string | undefined} handler */
export function argument(run, handler) {
  if (typeof handler !== "object") return handler === undefined ? undefined : run.get(handler);
  let called = false;
  return /** @this {any} */ function (/** @type {any[]} */ ...args) {
    run.log({
      event: "ran",
      handler: handler.id,
      arguments: args.map((value) => run.show(value)),
      sync: run.depth > 0 || undefined,
      this: this === undefined ? undefined : run.show(this),
    });
    if (called) return undefined;
    called = true;
    run.perform(handler.body);
    const how = handler.throws ? "throw" : "return";
    const value = run.get(handler.throws ?? handler.returns ?? "undefined");
    run.log({ event: "finished", handler: handler.id, how, value: run.show(value) });
    if (handler.throws) throw value;
    return value;
  };
}

/** @param {Run} run @param {Step} step @param {string} method @param {(Step | string)[]} handlers */
function attach(run, step, method, handlers) {
  run.log({
    event: "attached",
    promise: step.id,
    of: step.of,
    method,
    on_fulfilled: step.on_fulfilled?.id,
    on_rejected: step.on_rejected?.id,
    junk: handlers.some((handler) => typeof handler === "string") || undefined,
  });
  while (handlers.length && handlers.at(-1) === undefined) handlers.pop();
  keep(
    run,
    step.id,
    run.get(step.of)[method](...handlers.map((handler) => argument(run, handler))),
  );
}

/** @param {Run} run @param {Step} step @param {"resolve" | "reject"} how */
function settle(run, { promise, value: name }, how) {
  const value = run.get(name);
  run.log({ event: "settling", promise, how, value: run.show(value) });
  const settler = run.state.resolvers.get(promise)[how];
  try {
    settler(value);
  } catch (error) {
    const { second_settle = "ignored", reasons } = run.api.traits;
    if (second_settle === "ignored" && reasons !== "exceptions") throw error;
    run.log({ event: "refused", error: run.show(error) });
  }
}

/** @param {Run} run @param {Step} step @param {"observing" | "piping"} event */
function listen(run, { of, on_fulfilled, on_rejected }, event) {
  run.log({ event, of, on_fulfilled: on_fulfilled.id, on_rejected: on_rejected.id });
  run.get(of).then(argument(run, on_fulfilled), argument(run, on_rejected));
}

/** @param {Run} run @param {Step} step @param {"resolve" | "reject"} how @param {Function} make */
function wrap(run, { id, value: name }, how, make) {
  const value = run.get(name);
  run.log({ event: "wrapped", promise: id, how, value: run.show(value) });
  keep(run, id, make(value));
}

/** One call of a thenable's `then`; this logs an answer to it, and gives it. @typedef {(how: string, value: any) => void} Call */

/** @param {Run} run @param {Step} step */
function thenMethod(run, step) {
  const record = {
    count: 0,
    calls: /** @type {Call[]} */ ([]),
    answers: /** @type {Step[]} */ ([]),
  };
  run.state.thenables.set(step.id, record);
  return /** @this {any} */ function (/** @type {any} */ resolve, /** @type {any} */ reject) {
    const call = record.count++;
    const sync = run.depth > 0 || undefined;
    run.log({ event: "called", thenable: step.id, call, this: run.show(this), sync });
    /** @type {Call} */
    const answer = (how, name) => {
      const value = run.get(name);
      run.log({ event: "answered", thenable: step.id, call, how, value: run.show(value) });
      if (how === "throw") throw value;
      (how === "resolve" ? resolve : reject)(value);
    };
    const recurs = call < step.recurs;
    run.perform(recurs ? [{ step: "answer", how: "resolve", value: step.id }] : step.body, answer);
    record.calls.push(answer);
    if (step.throws && !recurs) answer("throw", step.throws);
    run.perform([...record.answers], answer);
  };
}

/** Each makes a promise that gets the outcome of `head` through `size` links. @type {Record<string, (head: any, size: number, api: any) => any>} */
const CHAINS = {
  empty: (head, size) => repeat(head, size, (last) => last.then()),
  handler: (head, size) =>
    repeat(head, size, (last) => last.then((/** @type {any} */ value) => value)),
  resolve: (head, size, api) => repeat(head, size, (last) => resolvedWith(api, last)),
  return: (head, size, api) => repeat(head, size, (last) => resolvedWith(api, 0).then(() => last)),
  recursion: (head, size, api) => {
    /** @type {(left: number) => any} */
    const loop = (left) => (left ? resolvedWith(api, 0).then(() => loop(left - 1)) : head);
    return loop(size);
  },
  thenable: (head, size, api) =>
    resolvedWith(
      api,
      repeat(head, size, (last) => ({ then: (/** @type {any} */ resolve) => resolve(last) })),
    ),
};

/** @param {any} last @param {number} size @param {(last: any) => any} link */
function repeat(last, size, link) {
  for (let i = 0; i < size; i++) last = link(last);
  return last;
}

/** @param {any} api @param {any} value */
function resolvedWith(api, value) {
  const { promise, resolve } = api.deferred();
  resolve(value);
  return promise;
}

/** @type {import("../run.mjs").Steps} */
export const steps = {
  deferred(run, { id, foreign }) {
    run.log({ event: "made", promise: id, by: foreign ? "foreign" : "deferred" });
    const made = foreign ? foreignDeferred() : run.api.deferred();
    run.state.resolvers.set(id, made);
    keep(run, id, made.promise);
  },

  construct(run, { id, body, throws }) {
    run.log({ event: "made", promise: id, by: "executor" });
    const promise = new run.api.Promise((/** @type {any} */ resolve, /** @type {any} */ reject) => {
      run.log({ event: "entered", promise: id });
      if (run.state.resolvers.has(id)) return;
      run.state.resolvers.set(id, { resolve, reject });
      run.perform(body);
      if (!throws) return;
      run.log({ event: "settling", promise: id, how: "throw", value: run.show(run.get(throws)) });
      throw run.get(throws);
    });
    run.log({ event: "constructed", promise: id });
    keep(run, id, promise);
  },

  resolved: (run, step) => wrap(run, step, "resolve", run.api.resolved),
  rejected: (run, step) => wrap(run, step, "reject", run.api.rejected),
  resolve: (run, step) => settle(run, step, "resolve"),
  reject: (run, step) => settle(run, step, "reject"),
  then: (run, step) => attach(run, step, "then", [step.on_fulfilled, step.on_rejected]),
  catch: (run, step) => attach(run, step, "catch", [step.on_rejected]),
  observe: (run, step) => listen(run, step, "observing"),
  pipe: (run, step) => listen(run, step, "piping"),

  thenable(run, step) {
    const then = thenMethod(run, step);
    const read = () => {
      run.log({ event: "read", thenable: step.id });
      if (step.unreadable) throw run.get(step.unreadable);
      return then;
    };
    run.log({
      event: "defined",
      thenable: step.id,
      unreadable: step.unreadable && run.show(run.get(step.unreadable)),
    });
    run.values.bind(step.id, makeThenable(read, step.form));
  },

  answer(run, step, callAtHand) {
    if (callAtHand) return callAtHand(step.how, step.value);
    const { calls, answers } = run.state.thenables.get(step.thenable);
    answers.push(step);
    for (const answer of [...calls]) answer(step.how, step.value);
  },

  taint_primitives(run) {
    run.log({ event: "tainted" });
    run.state.tainted = true;
    for (const prototype of PRIMITIVES) prototype.then = () => {};
  },

  chain(run, { id, of, link, size }) {
    run.log({ event: "chained", promise: id, of, link });
    keep(run, id, CHAINS[link](run.get(of), size, run.api));
  },

  fan(run, { id, of, size, shared }) {
    run.log({ event: "fanned", tally: id, of, size });
    const calls = /** @type {string[]} */ ([]);
    run.state.tallies.set(id, () => runs(calls));
    /** @type {(state: string, i?: number) => (value: any) => void} */
    const record = (state, i) => (value) =>
      void calls.push(`${state} with ${run.show(value)} #${i ?? calls.length}`);
    const promise = run.get(of);
    const pair = [record("fulfilled"), record("rejected")];
    for (let i = 0; i < size; i++) {
      if (shared) promise.then(...pair);
      else promise.then(record("fulfilled", i), record("rejected", i));
    }
  },
};

/** Reads every promise's outcome, with fresh handlers. @param {Run} run */
export async function finish(run) {
  const { promises, tallies, tainted } = run.state;
  const probe = /** @type {any} */ ({ event: "probed", outcomes: {}, aliases: {}, tallies: {} });
  for (const [name, tally] of tallies) probe.tallies[name] = tally();
  run.watchesReports = false;
  let seen = 0;
  for (const name of promises) {
    const promise = run.get(name);
    const calls = /** @type {object[]} */ ([]);
    const record = (/** @type {string} */ state) => (/** @type {any} */ value) => {
      seen++;
      calls.push({ state, value: run.show(value) });
    };
    probe.outcomes[name] = calls;
    if (run.show(promise) !== name) probe.aliases[name] = run.show(promise);
    run.attempt(() => promise.then(record("fulfilled"), record("rejected")));
  }
  await run.drain(() => seen + run.trace.length);
  run.log(probe);
  if (tainted) for (const prototype of PRIMITIVES) delete prototype.then;
}

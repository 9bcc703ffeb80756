// The tasks of the limit layer, which end when the program says so. Reproducers carry this file.

import { foreignDeferred } from "./thenables.mjs";

/** @typedef {{how: string, value: any}} Ending */
/**
 * @typedef {object} Host
 * @property {import("../adapter.mjs").Api} api
 * @property {(value: any) => string} show
 * @property {(event: {event: string, [field: string]: any}) => void} log
 */

/** @param {Host} host @returns {import("../adapter.mjs").Deferred} */
const deferredOf = ({ api }) => (api.deferred ?? foreignDeferred)();

/** @param {import("../adapter.mjs").Deferred} made @param {Ending} ending */
function settle(made, { how, value }) {
  if (how === "throw") throw value;
  if (how === "ok") made.resolve(value);
  else made.reject(value);
}

/** @param {number} jobs @param {() => void} code */
export function soon(jobs, code) {
  queueMicrotask(jobs > 1 ? () => soon(jobs - 1, code) : code);
}

/** Spells one item of a batch's result. @param {Host} host @param {any} item */
export function showItem({ show }, item) {
  if (item?.isError === false) return `value ${show(item.value)}`;
  return item?.isError === true ? `error ${show(item.error)}` : show(item);
}

/** Logs how a call settles. @param {Host} host @param {string} call @param {any} promise @param {boolean} isBatch */
export function logOutcome(host, call, promise, isBatch, next = () => {}) {
  const record = (/** @type {string} */ state) => (/** @type {any} */ value) => {
    const result =
      isBatch && state === "fulfilled" && Array.isArray(value)
        ? { items: Array.from(value, (item) => showItem(host, item)) }
        : { value: host.show(value) };
    host.log({ event: "settled", call, state, ...result });
    next();
  };
  promise.then(record("fulfilled"), record("rejected"));
}

/** One function for each task, each call of which is the next task. @param {(() => any)[]} tasks */
export function asOneFunction(tasks) {
  let calls = 0;
  const next = () => tasks[Math.min(calls++, tasks.length - 1)]();
  return tasks.map(() => next);
}

export class Task {
  called = false;
  body = () => {};

  /** If that task is running, this one returns the same promise. @type {Task | undefined} */
  twin;

  /** @type {import("../adapter.mjs").Deferred | undefined} */
  made;

  /** @type {Ending | undefined} */
  ending;

  /** The tasks that end with this one's promise, while that is pending. @type {Task[]} */
  holders = [];

  /** @param {Host} host @param {string} name */
  constructor(host, name) {
    this.host = host;
    this.name = name;
  }

  start() {
    this.host.log({ event: "started", task: this.name });
    if (this.called) return deferredOf(this.host).promise;
    this.called = true;
    this.body();
    if (!this.ending && this.twin?.holders.length) {
      this.twin.holders.push(this);
      return this.twin.made?.promise;
    }
    this.made = deferredOf(this.host);
    this.holders = [this];
    if (this.ending) this.end(this.ending);
    return this.made.promise;
  }

  /** Now if it is running, and otherwise as soon as it starts. @param {Ending} ending */
  end(ending) {
    this.ending ??= ending;
    if (!this.made || !this.holders.length) return;
    const { how, value } = this.ending;
    for (const { name } of this.holders.splice(0)) {
      this.host.log({ event: "ended", task: name, how, value: this.host.show(value) });
    }
    settle(this.made, this.ending);
  }
}

/** @typedef {{kind: string, n: number | null, size: number, failing?: boolean, lastDiffers?: boolean, pace?: string}} Shape */

/** Many tasks under one limit, numbered from 1, which keep a tally in place of a log. */
export class Flood {
  size = 0;
  started = new Set();
  released = 0;
  ended = 0;

  /** Releases that no task has used yet. */
  spare = 0;

  /** Ways to end the running tasks that wait to be released. @type {(() => void)[]} */
  held = [];

  /** @type {Record<string, any>} */
  seen = { peak: 0, pending: 0, failed: false, threw: false };

  /** @param {Host} host @param {Shape} shape */
  constructor(host, { kind, n, size, failing = false, lastDiffers = false, pace = "settled" }) {
    this.host = host;
    this.pace = pace;
    this.fails = (/** @type {number} */ number) => failing !== (lastDiffers && number === size);
    if (kind === "limiter") {
      this.limit = host.api.limiter(n);
      this.refill(size);
    } else {
      const promise = host.api[kind](this.tasks(size), ...(n ? [n] : []));
      this.watch(promise, this.batchMisfit.bind(this, kind));
    }
  }

  /** @param {number} size */
  refill(size) {
    const first = this.size + 1;
    for (const [index, task] of this.tasks(size).entries()) {
      this.watch(this.limit(task), this.callMisfit.bind(this, first + index));
    }
  }

  release(count = this.size - this.released, newestFirst = false) {
    if (count <= 0) return;
    this.released += count;
    const ends = newestFirst ? this.held.splice(-count).reverse() : this.held.splice(0, count);
    this.spare += count - ends.length;
    for (const end of ends) end();
  }

  /** @returns {Record<string, any>} */
  tally() {
    const { size } = this.started;
    return { waiting: this.size - size, running: size - this.ended, ...this.seen };
  }

  /** @param {number} count */
  tasks(count) {
    const first = this.size + 1;
    this.size += count;
    return Array.from({ length: count }, (_, index) => () => this.start(first + index));
  }

  /** @param {number} number */
  start(number) {
    const { started, seen } = this;
    const made = deferredOf(this.host);
    if (started.has(number)) {
      seen.repeated ??= number;
      return made.promise;
    }
    if (number !== started.size + 1) seen.overtaken ??= started.size + 1;
    started.add(number);
    seen.peak = Math.max(seen.peak, started.size - this.ended);
    const fails = this.fails(number);
    const end = (how = fails ? "fail" : "ok") => {
      this.ended++;
      seen.failed ||= fails;
      seen.threw ||= how === "throw";
      settle(made, { how, value: number });
    };
    if (!this.spare) {
      this.held.push(end);
      return made.promise;
    }
    this.spare--;
    if (this.pace === "next_job") soon(1, end);
    else end(fails && this.pace === "throw" ? "throw" : undefined);
    return made.promise;
  }

  /** What is wrong with the outcome of one task. @param {number} number @param {string} state @param {any} result */
  callMisfit(number, state, result) {
    if (result === number && (state === "rejected") === this.fails(number)) return undefined;
    return `${state} with ${this.host.show(result)} for task ${number}`;
  }

  /** What is wrong with a batch's outcome. @param {string} kind @param {string} state @param {any} result */
  batchMisfit(kind, state, result) {
    const { host, size } = this;
    if (kind === "parallel" && this.fails(size)) return this.callMisfit(size, state, result);
    if (state === "rejected" || !Array.isArray(result)) return `${state} with ${host.show(result)}`;
    const records = kind === "gather" && host.api.traits.gather_results !== "bare";
    for (let number = 1; number <= result.length; number++) {
      const label = records ? (this.fails(number) ? "error " : "value ") : "";
      const shown = showItem(host, result[number - 1]);
      if (shown !== label + number) return `${shown} for task ${number}`;
    }
    return result.length === size ? undefined : `${result.length} results`;
  }

  /** @param {any} promise @param {(state: string, value: any) => string | undefined} misfit */
  watch(promise, misfit) {
    const record = (/** @type {string} */ state) => (/** @type {any} */ value) => {
      this.seen.pending--;
      this.seen.wrong ??= misfit(state, value);
    };
    this.seen.pending++;
    promise.then(record("fulfilled"), record("rejected"));
  }
}

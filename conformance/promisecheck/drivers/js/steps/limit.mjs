// The steps of the limit layer, whose tasks end when the program says so.

import { EnginePromise } from "../adapter.mjs";
import { Run } from "../run.mjs";
import { runs } from "../show.mjs";
import { foreignDeferred, watch } from "./thenables.mjs";

export class LayerRun extends Run {
  static features = () => ["volume"];

  tasks = new Map();
  floods = new Map();

  /** Once the program is over, how any task that starts ends. @type {Step | undefined} */
  lastEnding;

  /** @type {() => Deferred} */
  deferred = this.api.deferred ?? foreignDeferred;

  /** @param {string} name @returns {Task} */
  task(name) {
    if (!this.tasks.has(name)) this.tasks.set(name, new Task());
    return this.tasks.get(name);
  }

  /** @param {Step[] | undefined} body */
  performBody(body) {
    if (body && !this.lastEnding) this.attempt(() => this.perform(body));
  }

  async finish() {
    for (const flood of this.floods.values()) flood.tally();
    if (this.api.traits?.limiter_size) await this.vacate();
  }

  /** Ends every task, as the next program may get the very same limiter. */
  async vacate() {
    const { length } = this.trace;
    this.lastEnding = { how: "ok", value: "undefined" };
    for (const task of this.tasks.values()) this.attempt(() => task.end(this, this.lastEnding));
    for (const flood of this.floods.values()) this.attempt(() => flood.release());
    await this.drain();
    this.trace.length = length;
  }
}

/** @param {Deferred} made @param {string} how @param {any} value */
function settle(made, how, value) {
  if (how === "throw") throw value;
  if (how === "ok") made.resolve(value);
  else made.reject(value);
}

/** @param {number} jobs @param {() => void} code */
function soon(jobs, code) {
  EnginePromise.resolve().then(jobs > 1 ? () => soon(jobs - 1, code) : code);
}

/** Those of a group and of the groups in it. @param {any} group @returns {any[] | undefined} */
function errorsIn(group) {
  if (group?.name !== "AggregateError" || !Array.isArray(group.errors)) return undefined;
  return group.errors.flatMap((/** @type {any} */ error) => errorsIn(error) ?? [error]);
}

/** Spells each result of a batch's list, or each error of its group. @param {LayerRun} run @param {string} state @param {any} value */
function itemsOf(run, state, value) {
  const items = state === "fulfilled" ? value : errorsIn(value);
  if (!Array.isArray(items)) return undefined;
  return Array.from(items, (item) => {
    if (item?.isError === false) return `value ${run.show(item.value)}`;
    return item?.isError === true ? `error ${run.show(item.error)}` : run.show(item);
  });
}

/** @param {LayerRun} run @param {Step} step @param {any} promise */
function logOutcome(run, { step, id, body }, promise) {
  watch(promise, (state, value) => {
    const items = step === "batch" ? itemsOf(run, state, value) : undefined;
    const shown = items && state === "fulfilled" ? "" : run.show(value);
    run.log({ event: "settled", call: id, state, items, value: shown });
    run.performBody(body);
  });
}

class Task {
  called = false;

  /** @type {Deferred | undefined} */
  made;

  /** @type {Step | undefined} */
  ending;

  /** The names of the tasks that end with this one's promise, while that is pending. @type {string[]} */
  sharers = [];

  /** @param {LayerRun} run @param {Step} task */
  start(run, { name, ending, body, twin }) {
    run.log({ event: "started", task: name });
    if (this.called) return run.deferred().promise;
    this.called = true;
    this.ending = ending ?? this.ending ?? run.lastEnding;
    run.performBody(body);
    const shared = run.tasks.get(twin);
    if (!this.ending && shared?.sharers.length) {
      shared.sharers.push(name);
      return shared.made.promise;
    }
    this.made = run.deferred();
    this.sharers = [name];
    if (this.ending) this.end(run, this.ending);
    return this.made.promise;
  }

  /** Now if it is running, and otherwise as soon as it starts. @param {LayerRun} run @param {Step} ending */
  end(run, ending) {
    this.ending ??= ending;
    if (!this.made || !this.sharers.length) return;
    const { how, value } = this.ending;
    for (const task of this.sharers.splice(0)) run.log({ event: "ended", task, how, value });
    settle(this.made, how, run.get(value));
  }
}

/** @param {LayerRun} run @param {Step} task */
const functionOf = (run, task) => () => run.task(task.name).start(run, task);

/** Many tasks under one limit, numbered from 1, which keep a tally in place of a log. */
class Flood {
  size = 0;
  starts = 0;
  ends = 0;
  released = 0;
  seen = { peak: 0, pending: 0, failed: false, threw: false };

  /** The first and the last number of each run of starts. @type {number[][]} */
  started = [];

  /** One for each call. @type {string[]} */
  outcomes = [];

  /** Ways to end the running tasks that wait to be released. @type {(() => void)[]} */
  held = [];

  /** @param {LayerRun} run @param {Step} step */
  constructor(run, step) {
    const { kind, n, size } = step;
    this.run = run;
    this.step = step;
    if (kind === "limiter") {
      this.limit = run.api.limiter(n);
      this.refill(size);
    } else this.watch(run.api[kind](this.tasks(size), ...(n ? [n] : [])));
  }

  /** @param {number} size */
  refill(size) {
    for (const task of this.tasks(size)) this.watch(this.limit(task));
  }

  release(count = this.size - this.released, newestFirst = false) {
    if (count <= 0) return;
    this.released += count;
    const ends = newestFirst ? this.held.splice(-count).reverse() : this.held.splice(0, count);
    for (const end of ends) end();
  }

  tally() {
    this.run.log({
      event: "tallied",
      flood: this.step.id,
      waiting: this.size - this.starts,
      running: this.starts - this.ends,
      started: this.started.map((each) => [...each]),
      outcomes: runs(this.outcomes),
      ...this.seen,
    });
    return this;
  }

  /** @param {number} count */
  tasks(count) {
    const first = this.size + 1;
    this.size += count;
    return Array.from({ length: count }, (_, index) => () => this.start(first + index));
  }

  /** @param {number} number */
  start(number) {
    const { seen, step } = this;
    const made = this.run.deferred(); // First, so that a stack that overflows here spares the tally.
    const latest = this.started.at(-1);
    if (latest?.[1] === number - 1) latest[1] = number;
    else this.started.push([number, number]);
    seen.peak = Math.max(seen.peak, ++this.starts - this.ends);
    const fails = !step.failing !== !(step.last_differs && number === step.size);
    const end = (how = fails ? "fail" : "ok") => {
      this.ends++;
      seen.failed ||= fails;
      seen.threw ||= how === "throw";
      settle(made, how, number);
    };
    if (this.starts > this.released) this.held.push(end);
    else if (step.pace === "next_job") soon(1, end);
    else end(fails && step.pace === "throw" ? "throw" : undefined);
    return made.promise;
  }

  /** @param {any} promise */
  watch(promise) {
    const { run, outcomes, seen } = this;
    const number = outcomes.push(`pending ${outcomes.length + 1}`);
    seen.pending++;
    watch(promise, (state, value) => {
      const items = this.limit ? undefined : itemsOf(run, state, value);
      const group = state === "rejected" ? "a group of " : "";
      outcomes[number - 1] = `${state} ${items ? `${group}[${runs(items)}]` : run.show(value)}`;
      seen.pending--;
    });
  }
}

/** @type {Steps<LayerRun>} */
export const steps = {
  limiter(run, { id, n }) {
    run.log({ event: "opened", limiter: id, n });
    run.values.bind(id, run.api.limiter(n));
  },

  submit(run, step) {
    const { id, limiter, task } = step;
    run.log({ event: "submitted", call: id, limiter, task: task.name });
    logOutcome(run, step, run.get(limiter)(functionOf(run, task)));
  },

  batch(run, step) {
    const { id, kind, n } = step;
    const tasks = /** @type {Step[]} */ (step.tasks ?? []);
    const functions = tasks.map((task) => functionOf(run, task));
    let calls = 0;
    const next = () => functions[Math.min(calls++, tasks.length - 1)]();
    const list = step.one_function ? tasks.map(() => next) : functions;
    run.log({ event: "batched", call: id, kind, n, tasks: tasks.map(({ name }) => name) });
    logOutcome(run, step, run.api[kind](list, ...(n ? [n] : [])));
  },

  finish: (run, { task, ending }) => run.task(task).end(run, ending),
  soon: (run, { jobs, body }) => soon(jobs, () => run.performBody(body)),

  abandon(run) {
    if (run.api.deferred) run.api.deferred().reject(new Error());
    else Promise.reject(new Error());
  },

  flood(run, step) {
    const { id, kind, n, size, failing, last_differs } = step;
    run.log({ event: "flooded", flood: id, kind, n, size, failing, last_differs });
    run.floods.set(id, new Flood(run, step));
  },

  refill: (run, { flood, size }) => run.floods.get(flood).tally().refill(size),

  release: (run, { flood, count, newest_first }) =>
    run.floods.get(flood).tally().release(count, newest_first),
};

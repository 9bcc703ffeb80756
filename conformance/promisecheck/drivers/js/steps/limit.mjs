// The steps of the limit layer.

import { asOneFunction, Flood, logOutcome, soon, Task } from "./tasks.mjs";

/** @typedef {import("../run.mjs").Run} Run */
/** @typedef {import("../run.mjs").Step} Step */

const TRAITS_WITH_RULES = ["default_limit", "unstarted", "siblings"];

export const newState = () => ({ tasks: new Map(), floods: new Map() });

/** @param {import("../adapter.mjs").Api} api */
export const features = (api) => [
  "volume",
  ...TRAITS_WITH_RULES.filter((trait) => trait in api.traits),
];

/** @param {Run} run @returns {import("./tasks.mjs").Host} */
const hostOf = (run) => ({
  api: run.api,
  show: (value) => run.show(value),
  log: (event) => run.log(event),
});

/** @param {Run} run @param {string} name @returns {Task} */
function taskNamed(run, name) {
  const { tasks } = run.state;
  if (!tasks.has(name)) tasks.set(name, new Task(hostOf(run), name));
  return tasks.get(name);
}

/** @param {Run} run @param {Step} ending */
const endingOf = (run, { how, value }) => ({ how, value: run.get(value) });

/** @param {Run} run @param {Step[] | undefined} body */
const codeOf = (run, body) => () => run.attempt(() => run.perform(body));

/** @param {Run} run @param {Step} task */
function define(run, { name, ending, body, twin }) {
  const task = taskNamed(run, name);
  task.body = codeOf(run, body);
  if (ending) task.ending = endingOf(run, ending);
  if (twin) task.twin = taskNamed(run, twin);
  return () => task.start();
}

/** Logs how a flood stands. @param {Run} run @param {string} name @returns {Flood} */
function tallied(run, name) {
  const flood = run.state.floods.get(name);
  run.log({ event: "tallied", flood: name, ...flood.tally() });
  return flood;
}

/** @type {import("../run.mjs").Steps} */
export const steps = {
  limiter(run, { id, n }) {
    run.log({ event: "opened", limiter: id, n });
    run.values.bind(id, run.api.limiter(n));
  },

  submit(run, { id, limiter, task, body }) {
    run.log({ event: "submitted", call: id, limiter, task: task.name });
    logOutcome(hostOf(run), id, run.get(limiter)(define(run, task)), false, codeOf(run, body));
  },

  batch(run, { id, kind, n, tasks = [], body, one_function }) {
    const names = tasks.map((/** @type {Step} */ task) => task.name);
    const defined = tasks.map((/** @type {Step} */ task) => define(run, task));
    run.log({ event: "batched", call: id, kind, n, tasks: names });
    const promise = run.api[kind](
      one_function ? asOneFunction(defined) : defined,
      ...(n ? [n] : []),
    );
    logOutcome(hostOf(run), id, promise, true, codeOf(run, body));
  },

  finish(run, { task, ending }) {
    taskNamed(run, task).end(endingOf(run, ending));
  },

  soon(run, { jobs, body }) {
    soon(jobs, codeOf(run, body));
  },

  abandon(run) {
    if (run.api.deferred) run.api.deferred().reject(new Error());
    else Promise.reject(new Error());
  },

  flood(run, { id, kind, n, size, failing, last_differs: lastDiffers, pace }) {
    run.log({ event: "flooded", flood: id, kind, n, size });
    run.state.floods.set(id, new Flood(hostOf(run), { kind, n, size, failing, lastDiffers, pace }));
  },

  refill(run, { flood, size }) {
    tallied(run, flood).refill(size);
  },

  release(run, { flood, count, newest_first }) {
    tallied(run, flood).release(count, newest_first);
  },
};

/** @param {Run} run */
export async function finish(run) {
  for (const name of run.state.floods.keys()) tallied(run, name);
}

// Tasks that log when they start and end, and calls that log how they settle.

import { Flood, logOutcome, soon, Task } from "../../../drivers/js/tasks.mjs";
import { enter, note, shown } from "../prelude.mjs";

/** @type {import("../../../drivers/js/tasks.mjs").Host} */
const host = {
  api: {},
  show: shown,
  log({ event, task, call, state, value, items }) {
    const result = items ? `[${items.join(", ")}]` : value;
    note(task ? `${task} ${event}` : `${call} ${state} with ${result}`);
  },
};

/** What to run when a call settles, by its promise. */
const sequels = new Map();

/** @type {Flood[]} */
const floods = [];

/** @param {any} api */
export function use(api) {
  host.api = api;
}

/** `enter` has logged any error, which must not reach the target. @param {() => void} code */
function quietly(code) {
  try {
    enter(code);
  } catch {}
}

/** A task's function, with methods that say what it does. @param {string} label */
function scripted(label) {
  const task = new Task(host, label);
  const end = (/** @type {string} */ how) => (/** @type {any} */ value) => task.end({ how, value });
  return Object.assign(() => task.start(), {
    task,
    resolve: end("ok"),
    reject: end("fail"),
    throws: end("throw"),
    onStart: (/** @type {() => void} */ body) => (task.body = () => quietly(body)),
    sharesPromiseWith: (/** @type {{task: Task}} */ other) => (task.twin = other.task),
  });
}

/** Gives a new task for any name. */
export const tasks = new Proxy({}, { get: (_, label) => scripted(String(label)) });

/** @param {string} label @param {any} promise */
export function watch(label, promise, isBatch = false) {
  logOutcome(host, label, promise, isBatch, () => sequels.get(promise)?.());
}

/** @param {string} label @param {any} promise */
export const watchBatch = (label, promise) => watch(label, promise, true);

/** @param {any} promise @param {() => void} body */
export function onceSettled(promise, body) {
  sequels.set(promise, () => quietly(body));
}

/** @param {number} jobs @param {() => void} body */
export function afterJobs(jobs, body) {
  soon(jobs, () => quietly(body));
}

/** @param {ConstructorParameters<typeof Flood>[1]} shape */
export function flood(shape) {
  floods.push(new Flood(host, shape));
  return floods.at(-1);
}

/** @param {Flood} made */
export function tally(made) {
  const { waiting, running, peak, pending, repeated, overtaken, wrong } = made.tally();
  const remarks = [
    waiting > 0 && "some waiting",
    pending === 0 && "all calls settled",
    pending > waiting + running && "a call outlives its tasks",
    pending < waiting + running && "more tasks open than calls",
    repeated && "a task started twice",
    overtaken && "a task overtaken",
    wrong && "a wrong result",
  ];
  note([`${running} running`, `at most ${peak}`, ...remarks.filter(Boolean)].join(", "));
}

export async function finish() {
  floods.forEach(tally);
}

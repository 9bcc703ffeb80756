// The helpers that a program of the executor layer calls.

import {
  Answers,
  alterationOf,
  chainJobs,
  engineDeferred,
  keyAt,
  spell,
} from "../../../drivers/js/yieldables.mjs";
import { lines, name, names, note } from "../prelude.mjs";

/** @type {Map<string, () => boolean>} */
const alterations = new Map();

/** @param {any} value */
export const spelled = (value) => spell(value, names);

/** @param {string} body @param {Iterable<any>} args */
export const began = (body, args) => note(`${body} began(${[...args].map(spelled).join(", ")})`);

/** @param {string} body @param {any} value */
export const got = (body, value) => note(`${body} got ${spelled(value)}`);

/** @param {string} body @param {any} error */
export const caught = (body, error) => note(`${body} caught ${spelled(error)}`);

/** @param {string} run @param {any} promise */
export function watch(run, promise) {
  const record = (/** @type {string} */ state) => (/** @type {any} */ value) =>
    note(`${run} ${state} with ${spelled(value)}`);
  name({ [run]: promise });
  promise.then(record("fulfilled"), record("rejected"));
}

/** @param {string} key @param {object} collection */
export function watchCollection(key, collection) {
  name({ [key]: collection });
  alterations.set(key, alterationOf(collection));
}

/** A promise of the engine's, behind an object that has nothing but `then`. */
export function foreignDeferred() {
  const { promise, resolve, reject } = engineDeferred();
  return { promise: { then: promise.then.bind(promise) }, resolve, reject };
}

export const laterAnswers = () => new Answers();

/** @param {() => any} deferred */
export const countJobs = (deferred) => chainJobs(deferred, lines, () => note("job"));

/** @param {any[]} list */
export const keyed = (list) => Object.fromEntries(list.map((member, i) => [keyAt(i), member]));

/** Takes back the first line, which says that the run went wrong. @param {any} promise */
export function expectTrue(promise) {
  const record = (/** @type {any} */ value) => value === true && lines.shift();
  promise.then(record, () => {});
}

export async function finish() {
  for (const [key, altered] of alterations) if (altered()) note(`${key} altered`);
}

// What the executor layer's driver and its reproducers share.

import { show } from "../show.mjs";

const QUIET_JOBS = 8;

/** The key of a dict's member. @param {number} index */
export const keyAt = (index) => ["z", "a", "length"][index] ?? `k${index}`;

/** The answers of a thenable or thunk. Each caller gets all of them, in order. */
export class Answers {
  /** @type {((...callbacks: any[]) => void)[]} */
  given = [];

  /** @type {{callbacks: any[], heard: number}[]} */
  callers = [];

  /** @param {any[]} callbacks */
  ask(...callbacks) {
    this.callers.push({ callbacks, heard: 0 });
    this.deliver(this.callers.slice(-1));
  }

  /** @param {(...callbacks: any[]) => void} answer */
  give(answer) {
    this.given.push(answer);
    this.deliver([...this.callers]);
  }

  /** @param {Answers["callers"]} callers */
  deliver(callers) {
    for (const caller of callers) {
      while (caller.heard < this.given.length) this.given[caller.heard++](...caller.callbacks);
    }
  }
}

/** Like `show`, but it looks into dicts too. @param {any} value @param {Map<any, string>} names @returns {string} */
export function spell(value, names, depth = 0) {
  if (names.has(value) || typeof value !== "object" || !value || depth > 20) {
    return show(value, names);
  }
  const inner = (/** @type {any} */ part) => spell(part, names, depth + 1);
  if (Array.isArray(value)) return `[${Array.from(value, inner).join(", ")}]`;
  if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) return show(value, names);
  const entries = Object.entries(value).map(([key, part]) => `${key}: ${inner(part)}`);
  return `{${entries.join(", ")}}`;
}

/** Gives a test of whether a collection has changed since now. @param {object} collection */
export function alterationOf(collection) {
  const before = Object.entries(collection).flat();
  return () => {
    const after = Object.entries(collection).flat();
    return after.length !== before.length || after.some((part, i) => !Object.is(part, before[i]));
  };
}

/**
 * Calls `tick` in each of a chain of jobs, until `log` has long had no entries but the ticks.
 * @param {() => any} deferred @param {unknown[]} log @param {() => void} tick
 */
export function chainJobs(deferred, log, tick, quiet = -1) {
  const { promise, resolve } = deferred();
  const length = log.length;
  resolve();
  promise.then(() => {
    const quietNow = log.length === length ? quiet + 1 : 0;
    tick();
    if (quietNow < QUIET_JOBS) chainJobs(deferred, log, tick, quietNow);
  });
}

/** For a target with no promises of its own. */
export function engineDeferred() {
  const made = /** @type {any} */ ({});
  made.promise = new Promise((resolve, reject) => Object.assign(made, { resolve, reject }));
  return made;
}

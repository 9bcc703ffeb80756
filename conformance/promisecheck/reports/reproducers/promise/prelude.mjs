// Functions and thenables that log how they are used, and the last look at every promise.

import { runs } from "../../../drivers/js/show.mjs";
import { foreignDeferred, makeThenable } from "../../../drivers/js/thenables.mjs";
import { drain, enter, lines, name, note, shown, synchronously } from "../prelude.mjs";

/** @type {Record<string, any>} */
const promises = {};

/** @type {Record<string, () => string>} */
const tallies = {};

const thenables = new Map();

/** @param {any} self */
const manner = (self) => (self === undefined ? "" : ` on ${shown(self)}`) + synchronously();

/** A handler that logs its calls, and runs `body` on the first. @param {string} label @param {() => any} body */
export function spy(label, body = () => {}) {
  let calls = 0;
  return /** @this {any} */ function (/** @type {any[]} */ ...args) {
    note(`${label}(${args.map(shown).join(", ")})${manner(this)}`);
    return calls++ ? undefined : enter(body);
  };
}

/** @param {string} label @param {(...args: any[]) => void} body */
export function executor(label, body = () => {}) {
  let calls = 0;
  return (/** @type {any} */ resolve, /** @type {any} */ reject) => {
    note(`executor of ${label}`);
    if (!calls++) enter(() => body(resolve, reject));
  };
}

/** Calls a resolving function that may throw. @param {() => void} settle */
export function attempt(settle) {
  try {
    settle();
  } catch (error) {
    note(`refused with ${shown(error)}`);
  }
}

/** A thenable that acts as `model` does. @param {string} label @param {any} model @param {string} [form] */
export function thenable(label, model, form) {
  const record = { calls: /** @type {any[][]} */ ([]), answers: /** @type {Function[]} */ ([]) };
  /** @this {any} */
  function then(/** @type {any} */ resolve, /** @type {any} */ reject) {
    const args = [resolve, reject];
    note(`${label}.then called on ${shown(this)}${synchronously()}`);
    enter(() => {
      try {
        model.then(...args);
      } finally {
        record.calls.push(args);
      }
      for (const answer of [...record.answers]) answer(...args);
    });
  }
  const made = makeThenable(() => {
    note(`${label}.then read`);
    return model.then && then;
  }, form);
  thenables.set(made, record);
  name({ [label]: made });
  return made;
}

/** Answers each call of a thenable's `then`, past and future. @param {any} made @param {Function} answer */
export function callBack(made, answer) {
  const { calls, answers } = thenables.get(made);
  answers.push(answer);
  for (const args of [...calls]) answer(...args);
}

export const nativeDeferred = foreignDeferred;

/** @param {Record<string, any>} made */
export function watch(made) {
  name(made);
  Object.assign(promises, made);
}

/** @param {string} label @param {any[]} inputs */
export function watchList(label, inputs) {
  tallies[label] = () => shown(inputs);
}

/** Gives pairs of handlers that count their calls. @param {string} label */
export function tally(label) {
  const calls = /** @type {string[]} */ ([]);
  tallies[label] = () => runs(calls);
  return (/** @type {number | undefined} */ i) =>
    ["fulfilled", "rejected"].map(
      (state) => (/** @type {any} */ value) =>
        void calls.push(`${state} with ${shown(value)} #${i ?? calls.length}`),
    );
}

export async function finish() {
  const last = Object.entries(tallies).map(([label, text]) => `${label}: ${text()}`);
  const outcomes = Object.entries(promises).map(([label, promise]) => {
    const calls = /** @type {string[]} */ ([]);
    if (shown(promise) !== label) last.push(`${label} is ${shown(promise)}`);
    try {
      promise.then(
        (/** @type {any} */ value) => void calls.push(`fulfilled with ${shown(value)}`),
        (/** @type {any} */ reason) => void calls.push(`rejected with ${shown(reason)}`),
      );
    } catch (error) {
      note(`threw ${shown(error)}`);
    }
    return () => `${label} ${calls.join(", then ") || "pending"}`;
  });
  await drain();
  lines.push(...last, ...outcomes.map((outcome) => outcome()));
}

// The steps of the loop layer.

import { Stage, TICKS } from "../stage.mjs";

/** Nobody waits for a timer of this delay or more. */
const DISTANT_MS = 1000;

/** Room for a loop that reports errors by a short timer. */
const REPORT_MS = 5;

const LEAST_ROUNDS = 3;
const ROUNDS_TO_GIVE_UP = 20;

/** @typedef {import("../stage.mjs").Fields} Fields */

/** @param {Fields} api */
export function features(api) {
  const loop = api.loop?.(() => {});
  const found = {
    soon: loop?.soon,
    job: loop?.job,
    deadline_order: api.traits.overdue_timers === "by-deadline",
    infinite_delay: api.traits.infinite_delay,
  };
  return Object.entries(found).flatMap(([feature, present]) => (present ? [feature] : []));
}

export class LoopStage extends Stage {
  loop = this.api.loop((/** @type {any} */ error) => this.report(error));
  clock = () => this.loop.now?.() ?? performance.now();
  epoch = this.clock();

  /** The callbacks to wait for, each with the time at which it is due. @type {Map<string, number>} */
  owed = new Map();

  /** @type {Map<string, () => void>} */
  cancellers = new Map();

  /** @type {unknown[]} */
  thrown = [];

  reported = 0;

  /** By this time, a timer that should not fire would have, and so would a late report. */
  horizon = 0;

  spinning = 0;

  /** How many pieces of the program are on the stack. */
  depth = 1;

  closed = false;
  stop = () => {};

  /** @param {string} name @param {Fields} behaviour */
  soon(name, behaviour = {}) {
    this.#set(name, "soon", (...call) => this.loop.soon(...call), behaviour);
  }

  /** @param {string} name @param {Fields} behaviour */
  later(name, behaviour = {}) {
    const { ms = 0 } = behaviour;
    this.#set(name, "later", (...call) => this.loop.later(ms, ...call), behaviour);
    if (ms >= DISTANT_MS) this.owed.delete(name);
  }

  /** @param {string} name */
  forever(name) {
    this.#set(name, "forever", (callback) => this.loop.later(Infinity, callback), {});
    if (this.api.traits.infinite_delay !== "fires") this.#expectSilence(name);
  }

  /** @param {string} name @param {Fields} behaviour */
  job(name, behaviour = {}) {
    this.#set(name, "job", (callback) => void this.loop.job(() => callback()), behaviour);
  }

  /** @param {string} name @param {Fields} shape */
  many(name, { size, via = "soon", spread = 1, keep = 1 }) {
    for (let index = 0; index < size; index++) {
      const ms = via === "later" ? (index * 7) % spread : 0;
      this.perform([{ step: via, name: `${name}[${index}]`, ms }]);
    }
    for (let index = 0; index < size; index++) if (index % keep) this.cancel(`${name}[${index}]`);
  }

  /** @param {string} name */
  cancel(name) {
    const cancel = this.cancellers.get(name);
    if (!cancel) return;
    this.#expectSilence(name);
    const event = this.log({ event: "cancelled", name, refused: false });
    try {
      cancel();
    } catch {
      event.refused = true;
    }
  }

  /** @param {Fields} step */
  block({ ms }) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  }

  /** Calls back again and again, for as long as anything else is due. @param {string} name @param {Fields} step */
  spin(name, { via = "soon" } = {}) {
    const schedule = (/** @type {() => void} */ callback) =>
      via === "soon" ? this.loop.soon(callback) : this.loop.later(0, callback);
    const began = performance.now();
    let company = false;
    const goRound = (/** @type {number} */ rounds) => {
      const now = this.#now();
      const due = [...this.owed].find(([other, at]) => at <= now && other !== name)?.[0];
      company ||= Boolean(due);
      if (rounds >= LEAST_ROUNDS) this.owed.set(name, Infinity);
      if (due && rounds > ROUNDS_TO_GIVE_UP && performance.now() - began > this.patience) {
        this.gaveUp = true;
        this.log({ event: "starved", name: due, by: name });
      } else if ((due || rounds < LEAST_ROUNDS) && !this.closed) {
        return void schedule(() => goRound(rounds + 1));
      }
      this.spinning--;
      this.log({ event: "spun", name, company });
      this.#settle(name);
    };
    this.owed.set(name, 0);
    this.spinning++;
    schedule(() => goRound(1));
  }

  async idle() {
    this.depth = 0;
    if (this.owed.size > 0) await this.#untilNothingIsOwed();
    const [name] = this.owed.keys();
    if (name) this.giveUp({ event: "missing", name });
    if (this.reported < this.thrown.length) {
      this.horizon = Math.max(this.horizon, this.#now() + REPORT_MS);
    }
    // Leave room for what should not happen: a cancelled callback, or a second call.
    const { loop, horizon } = this;
    if (horizon) await new Promise((done) => loop.later(Math.max(horizon - this.#now(), 0), done));
    await new Promise((done) => (loop.soon ? loop.soon(done) : loop.later(0, done)));
    await new Promise(setImmediate); // The next steps must not count as a job of that callback.
    this.horizon = 0;
    this.depth = 1;
    this.log({ event: "rested", raised: this.thrown.length, reported: this.reported });
  }

  /** @param {any} error */
  report(error) {
    if (this.thrown.includes(error)) this.reported++;
    else super.report(error);
  }

  close() {
    this.closed = true;
    for (const cancel of this.cancellers.values()) {
      try {
        cancel();
      } catch {} // It may be too late.
    }
    this.loop.close?.();
  }

  #now() {
    return this.clock() - this.epoch;
  }

  /** @param {string} name @param {string} via @param {(...call: any[]) => any} schedule @param {Fields} behaviour */
  #set(name, via, schedule, { ms = 0, body, throws, arguments: count = 0 }) {
    const callback = (/** @type {unknown[]} */ ...given) => {
      if (this.closed) return;
      const facts = { waited: this.#now() - at, nested: this.depth > 0 };
      this.log({ event: "ran", name, arguments: given.map(String).join(), ...facts });
      if (!this.owed.has(name)) return;
      this.owed.set(name, Infinity);
      this.depth++;
      try {
        body?.();
      } finally {
        this.depth--;
        this.#settle(name);
      }
      if (!throws) return;
      const error = throws === "error" ? new Error() : undefined;
      this.log({ event: "raised", name });
      this.thrown.push(error);
      throw error;
    };
    const at = this.#now();
    this.owed.set(name, at + ms);
    const event = this.log({
      event: "scheduled",
      name,
      via,
      ms,
      arguments: count,
      at,
      refused: false,
    });
    try {
      const cancel = schedule(callback, ...Array(count).keys());
      if (cancel) this.cancellers.set(name, cancel);
    } catch {
      event.refused = true;
      this.owed.delete(name);
    }
    event.until = this.#now();
  }

  /** @param {string} name */
  #expectSilence(name) {
    const due = this.owed.get(name) ?? Infinity;
    if (due === Infinity) return;
    this.horizon = Math.max(this.horizon, due + 1);
    this.owed.delete(name);
  }

  /** @param {string} name */
  #settle(name) {
    this.owed.delete(name);
    if (this.owed.size === 0) this.stop();
  }

  async #untilNothingIsOwed() {
    let left = TICKS;
    let progress = this.trace.length;
    const ticks = setInterval(() => {
      left = progress === this.trace.length && !this.spinning ? left - 1 : TICKS;
      progress = this.trace.length;
      if (left === 0) this.stop();
    }, this.patience / TICKS);
    await new Promise((resolve) => {
      this.stop = () => resolve(undefined);
    });
    clearInterval(ticks);
  }
}

export const STAGE = LoopStage;

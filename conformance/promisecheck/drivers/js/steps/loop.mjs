// The steps of the loop layer.

import { WAITS } from "../run.mjs";

/** @typedef {import("../run.mjs").Run} Run */
/** @typedef {import("../run.mjs").Step} Step */

/** Nobody waits for a timer of this delay or more. */
const DISTANT_MS = 1000;

/** Room for a loop that reports errors by a short timer. */
const REPORT_MS = 5;

const LEAST_ROUNDS = 3;
const ROUNDS_TO_GIVE_UP = 20;

/** @param {import("../adapter.mjs").Api} api */
export function features(api) {
  const loop = api.loop?.(() => {});
  return ["soon", "job"].filter((name) => loop?.[name]);
}

class WatchedLoop {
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
  closed = false;
  stop = () => {};

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.loop = run.api.loop((/** @type {any} */ error) => run.uncaught(error));
    this.clock = () => this.loop.now?.() ?? run.host.now();
    this.epoch = this.clock();
  }

  now() {
    return this.clock() - this.epoch;
  }

  /** @param {Step} step @param {(...call: any[]) => any} schedule */
  set({ step: via, name, ms = 0, body, throws, arguments: count = 0 }, schedule) {
    const { run } = this;
    const callback = (/** @type {unknown[]} */ ...given) => {
      if (this.closed) return;
      const facts = { waited: this.now() - at, nested: run.depth > 0 };
      run.log({ event: "ran", name, arguments: given.map(String).join(), ...facts });
      if (!this.owed.has(name)) return;
      this.owed.set(name, Infinity);
      try {
        run.perform(body);
      } finally {
        this.settle(name);
      }
      if (!throws) return;
      const error = throws === "error" ? new Error() : undefined;
      run.log({ event: "raised", name });
      this.thrown.push(error);
      throw error;
    };
    const at = this.now();
    this.owed.set(name, at + ms);
    /** @type {Record<string, unknown>} */
    const event = { event: "scheduled", name, via, ms, arguments: count, at, refused: false };
    run.log(event);
    try {
      const cancel = schedule(callback, ...Array(count).keys());
      if (cancel) this.cancellers.set(name, cancel);
    } catch {
      event.refused = true;
      this.owed.delete(name);
    }
    event.until = this.now();
  }

  /** @param {string} name */
  expectSilence(name) {
    const due = this.owed.get(name) ?? Infinity;
    if (due === Infinity) return;
    this.horizon = Math.max(this.horizon, due + 1);
    this.owed.delete(name);
  }

  /** @param {string} name */
  settle(name) {
    this.owed.delete(name);
    if (this.owed.size === 0) this.stop();
  }

  async idle() {
    const { run, loop } = this;
    if (this.owed.size > 0) await this.#untilNothingIsOwed();
    const [name] = this.owed.keys();
    if (name) run.giveUp({ event: "missing", name });
    if (this.reported < this.thrown.length) {
      this.horizon = Math.max(this.horizon, this.now() + REPORT_MS);
    }
    // Leave room for what should not happen: a cancelled callback, or a second call.
    const { horizon } = this;
    if (horizon) await new Promise((done) => loop.later(Math.max(horizon - this.now(), 0), done));
    await new Promise((done) => (loop.soon ? loop.soon(done) : loop.later(0, done)));
    await new Promise(run.host.soon); // The next steps must not count as a job of that callback.
    this.horizon = 0;
    run.log({ event: "rested", raised: this.thrown.length, reported: this.reported });
  }

  async #untilNothingIsOwed() {
    const { host, trace, patience } = this.run;
    for (let left = WAITS; left > 0 && this.owed.size > 0; ) {
      const progress = trace.length;
      await new Promise((resolve) => {
        const cancel = host.later(patience / WAITS, resolve);
        this.stop = () => resolve(cancel());
      });
      left = progress === trace.length && !this.spinning ? left - 1 : WAITS;
    }
  }
}

/** @param {Run} run */
export const newState = (run) => new WatchedLoop(run);

/** @param {Run} run */
export const idle = (run) => run.state.idle();

/** @param {Run} run @param {any} error */
export function claims({ state }, error) {
  if (!state?.thrown.includes(error)) return false;
  state.reported++;
  return true;
}

/** @type {import("../run.mjs").Steps} */
export const steps = {
  soon: ({ state }, step) => state.set(step, state.loop.soon.bind(state.loop)),

  later({ state }, step) {
    state.set(step, state.loop.later.bind(state.loop, step.ms ?? 0));
    if (step.ms >= DISTANT_MS) state.owed.delete(step.name);
  },

  forever({ state, api }, step) {
    state.set(step, state.loop.later.bind(state.loop, Infinity));
    if (api.traits.infinite_delay !== "fires") state.expectSilence(step.name);
  },

  job: ({ state }, step) =>
    state.set(step, (/** @type {() => void} */ callback) => void state.loop.job(() => callback())),

  many(run, { name, size, via = "soon", spread = 1, keep = 1 }) {
    const names = Array.from({ length: size }, (_, index) => `${name}[${index}]`);
    const delay = (/** @type {number} */ index) => (via === "later" ? (index * 7) % spread : 0);
    run.perform(names.map((name, index) => ({ step: via, name, ms: delay(index) })));
    run.perform(names.filter((_, index) => index % keep).map((name) => ({ step: "cancel", name })));
  },

  cancel(run, { name }) {
    const cancel = run.state.cancellers.get(name);
    if (!cancel) return;
    run.state.expectSilence(name);
    const event = { event: "cancelled", name, refused: false };
    run.log(event);
    try {
      cancel();
    } catch {
      event.refused = true;
    }
  },

  block: (run, { ms }) => run.host.block(ms),

  /** Calls back again and again, for as long as anything else is due. */
  spin(run, { name, via = "soon" }) {
    const { state, host } = run;
    const schedule = (/** @type {() => void} */ callback) =>
      via === "soon" ? state.loop.soon(callback) : state.loop.later(0, callback);
    const began = host.now();
    let company = false;
    const goRound = (/** @type {number} */ rounds) => {
      const now = state.now();
      const due = [...state.owed].find(([other, at]) => at <= now && other !== name)?.[0];
      company ||= Boolean(due);
      if (rounds >= LEAST_ROUNDS) state.owed.set(name, Infinity);
      if (due && rounds > ROUNDS_TO_GIVE_UP && host.now() - began > run.patience) {
        run.gaveUp = true;
        run.log({ event: "starved", name: due, by: name });
      } else if ((due || rounds < LEAST_ROUNDS) && !state.closed) {
        return void schedule(() => goRound(rounds + 1));
      }
      state.spinning--;
      run.log({ event: "spun", name, company });
      state.settle(name);
    };
    state.owed.set(name, 0);
    state.spinning++;
    schedule(() => goRound(1));
  },
};

/** @param {Run} run */
export function close({ state }) {
  state.closed = true;
  for (const cancel of state.cancellers.values()) {
    try {
      cancel();
    } catch {} // It may be too late.
  }
  state.loop.close?.();
}

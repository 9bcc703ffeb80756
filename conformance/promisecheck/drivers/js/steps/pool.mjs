// The steps of the pool layer.

import { RealTimeRun } from "../run.mjs";

/** @typedef {{name: string, gate: import("../host/node/gates.mjs").Gate, unread: number, held: boolean, fails: boolean, completed: boolean}} Task */

/** @type {Awaited<ReturnType<Host["gates"]>>["Gate"]} */
let Gate;

const DEFAULT_SIZE = 4;
const THROWN = new Error("thrown by a completion callback");

/** The milliseconds that a thread too many gets to show itself. */
const HASTY_GRACE = 0.3;
const PATIENT_GRACE = 50;

/** A wait this short is spent polling between immediates, as a timer would take much longer. */
const BUSY_MS = 1;

/** On its way from another thread, an error may lose all but its message. @param {any} error */
function textOf(error) {
  return [error.code, error.message].filter(Boolean).join(": ") || String(error);
}

export class LayerRun extends RealTimeRun {
  /** @param {Api} api @param {Host} host */
  static features = async (api, host) => {
    ({ Gate } = await host.gates());
    if (api.pool) Gate.stock(); // Now, so that a machine with no named pipes is not the target's fault.
    return ["callbacks"];
  };

  /** @type {any} */
  target;

  size = DEFAULT_SIZE;

  /** @type {Map<string, Task>} */
  tasks = new Map();

  /** @type {Set<Task>} */
  waiting = new Set();

  /** @type {Set<Task>} */
  running = new Set();

  /** The tasks whose completions are due. @type {Set<Task>} */
  owed = new Set();

  ending = false;

  open(size = DEFAULT_SIZE) {
    if (this.target) return;
    this.size = this.api.traits.pool_size ?? size;
    this.log({ event: "opened", size: this.size });
    this.target = this.api.pool(this.size);
  }

  async rest() {
    this.open();
    await this.#awaitRest();
    const grace = this.patient ? PATIENT_GRACE : HASTY_GRACE;
    await this.#pollUntil(() => this.waiting.size === 0, grace);
    await this.#awaitRest();
    this.log({ event: "rested", next: [...this.waiting].find((task) => !task.fails)?.name });
  }

  /** A start is logged late and an end early, so a task that counts as running surely is. */
  #poll() {
    for (const task of this.waiting) {
      if (task.fails || !task.gate.read(1)) continue;
      task.unread--;
      this.waiting.delete(task);
      this.running.add(task);
      this.log({ event: "started", name: task.name, running: this.running.size });
    }
    for (const task of this.running) {
      if (task.held && !this.ending) continue;
      this.running.delete(task);
      if (!task.completed) this.owed.add(task);
      this.log({ event: "ended", name: task.name });
    }
    for (const task of this.owed) if (task.unread > 0) task.unread -= task.gate.read();
  }

  /** Something that a pool at rest would have done. */
  #outstanding() {
    const [owed] = this.owed;
    if (owed) return { name: owed.name, awaited: "completion" };
    const [next] = this.waiting;
    if (!next || this.running.size >= this.size) return undefined;
    return { name: next.name, awaited: next.fails ? "completion" : "start" };
  }

  async #awaitRest() {
    for (const ms of this.waits()) {
      if (await this.#pollUntil(() => !this.#outstanding(), ms)) return;
    }
    this.giveUp({ event: "missing", ...this.#outstanding() });
  }

  /** @param {() => boolean} done @param {number} ms */
  async #pollUntil(done, ms) {
    const { host } = this;
    const began = host.now();
    for (let waited = 0; waited < ms; waited = host.now() - began) {
      await new Promise((turn) => (waited < BUSY_MS ? host.soon(turn) : host.later(1, turn)));
      this.#poll();
      if (done()) return true;
    }
    return false;
  }

  /** @param {any} error */
  uncaught(error) {
    if (error !== THROWN) super.uncaught(error);
  }

  async finish() {
    this.ending = true;
    await this.idle();
  }

  close() {
    for (const { completed, gate, unread } of this.tasks.values()) {
      // A write ends once its last bytes fit, and those may still be in the pipe.
      if (completed && gate.read() === unread) Gate.spare.push(gate);
      else gate.tearDown();
    }
    this.target?.close?.();
  }
}

/** @type {Steps<LayerRun>} */
export const steps = {
  pool: (run, { size }) => run.open(size),

  submit(run, { name, ending = "value", quick = false, throws = false, body }) {
    run.open();
    const gate = Gate.take();
    const bytes = gate.load(run.tasks.size + 1); // So that each task has a result of its own.
    const fails = ending === "error";
    const unread = fails ? 0 : bytes.length;
    const task = { name, gate, unread, held: !quick, fails, completed: false };
    run.tasks.set(name, task);
    run.waiting.add(task);
    run.log({ event: "submitted", name, ending, unseen: fails });
    const complete = (/** @type {any} */ error, /** @type {number} */ count) => {
      if (run.closed) return;
      const outcome = error ? textOf(error) : String(count);
      const own = error ? outcome.includes("EBADF") : count === bytes.length;
      const value = own ? "own" : outcome;
      run.log({ event: "completed", name, state: error ? "rejected" : "fulfilled", value, throws });
      const first = !task.completed;
      task.completed = true;
      run.waiting.delete(task);
      run.owed.delete(task);
      if (first) run.perform(body);
      if (throws) throw THROWN;
    };
    // Writing to the wrong end fails at once, and leaves no sign of a start.
    run.target.write(fails ? gate.reader : gate.writer, bytes, complete);
  },

  many(run, { name, size, ...rest }) {
    for (let i = 0; i < size; i++) steps.submit(run, { ...rest, name: `${name}[${i}]` });
  },

  release(run, { name, index }) {
    const task = run.tasks.get(index === undefined ? name : `${name}[${index}]`);
    if (task) task.held = false;
  },
};

// The steps of the pool layer.

import { Stage, TICKS } from "../stage.mjs";
import { Gate } from "./gates.mjs";

const DEFAULT_SIZE = 4;
const THROWN = new Error("thrown by a completion callback");

/** The milliseconds that a thread too many gets to show itself. */
const HASTY_GRACE = 0.3;
const PATIENT_GRACE = 50;

/** A wait this short is spent polling between immediates, as a timer would take much longer. */
const BUSY_MS = 1;

/** @typedef {import("../stage.mjs").Fields} Fields */
/** @typedef {{name: string, gate: Gate, unread: number, held: boolean, fails: boolean, completed: boolean}} Task */

/** @param {Fields} api */
export function features(api) {
  if (api.pool) Gate.stock(); // Now, so that a machine with no named pipes is not the target's fault.
  return ["callbacks"];
}

/** On its way from another thread, an error may lose all but its message. @param {any} error */
function textOf(error) {
  return [error.code, error.message].filter(Boolean).join(": ") || String(error);
}

export class PoolStage extends Stage {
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
  closed = false;

  /** @param {Fields} step */
  pool({ size = DEFAULT_SIZE } = {}) {
    if (this.target) return;
    this.size = this.api.traits.pool_size ?? size;
    this.log({ event: "opened", size: this.size });
    this.target = this.api.pool(this.size);
  }

  /** @param {string} name @param {Fields} behaviour */
  submit(name, { ending = "value", quick = false, throws = false, body } = {}) {
    this.pool();
    const gate = Gate.take();
    const bytes = gate.load(this.tasks.size + 1); // So that each task has a result of its own.
    const fails = ending === "error";
    const unread = fails ? 0 : bytes.length;
    const task = { name, gate, unread, held: !quick, fails, completed: false };
    this.tasks.set(name, task);
    this.waiting.add(task);
    this.log({ event: "submitted", name, ending, unseen: fails });
    const complete = (/** @type {any} */ error, /** @type {number} */ count) => {
      if (this.closed) return;
      const outcome = error ? textOf(error) : String(count);
      const own = error ? outcome.includes("EBADF") : count === bytes.length;
      const value = own ? "own" : outcome;
      this.log({
        event: "completed",
        name,
        state: error ? "rejected" : "fulfilled",
        value,
        throws,
      });
      const first = !task.completed;
      task.completed = true;
      this.waiting.delete(task);
      this.owed.delete(task);
      if (first) body?.();
      if (throws) throw THROWN;
    };
    // Writing to the wrong end fails at once, and leaves no sign of a start.
    this.target.write(fails ? gate.reader : gate.writer, bytes, complete);
  }

  /** @param {string} name @param {Fields} shape */
  many(name, { size, ...behaviour }) {
    for (let index = 0; index < size; index++) this.submit(`${name}[${index}]`, behaviour);
  }

  /** @param {string} name @param {Fields} step */
  release(name, { index } = {}) {
    const task = this.tasks.get(index === undefined ? name : `${name}[${index}]`);
    if (task) task.held = false;
  }

  async idle() {
    this.pool();
    await this.#awaitRest();
    const grace = this.patient ? PATIENT_GRACE : HASTY_GRACE;
    await this.#pollUntil(() => this.waiting.size === 0, grace);
    await this.#awaitRest();
    this.log({ event: "rested", next: [...this.waiting].find((task) => !task.fails)?.name });
  }

  async finish() {
    this.ending = true;
    await this.idle();
  }

  /** @param {any} error */
  report(error) {
    if (error !== THROWN) super.report(error);
  }

  close() {
    this.closed = true;
    for (const task of this.tasks.values()) {
      // A write ends once its last bytes fit, and those may still be in the pipe.
      if (task.completed && task.gate.read() === task.unread) Gate.spare.push(task.gate);
      else task.gate.tearDown();
    }
    this.target?.close?.();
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
    for (let left = TICKS; left > 0; ) {
      const progress = this.trace.length;
      if (await this.#pollUntil(() => !this.#outstanding(), this.patience / TICKS)) return;
      left = progress === this.trace.length ? left - 1 : TICKS;
    }
    this.giveUp({ event: "missing", ...this.#outstanding() });
  }

  /** @param {() => boolean} done @param {number} ms */
  async #pollUntil(done, ms) {
    const began = performance.now();
    for (let waited = 0; waited < ms; waited = performance.now() - began) {
      await new Promise((turn) => (waited < BUSY_MS ? setImmediate(turn) : setTimeout(turn, 1)));
      this.#poll();
      if (done()) return true;
    }
    return false;
  }
}

export const STAGE = PoolStage;

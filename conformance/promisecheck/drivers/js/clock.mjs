// Virtual time. With timers and immediates in a queue of ours, we know when a library is idle,
// and nobody waits for a delay.

import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers";
import { EnginePromise } from "./adapter.mjs";

const real = { setImmediate, setTimeout };
const PATIENT_MILLISECONDS = 10;
// A program is over in an instant, so a timeout, or a timer for housekeeping, would never fire.
const TIMEOUT_MILLISECONDS = 5000;
const HOUSEKEEPING_MILLISECONDS = 250;

/** @typedef {{due: number, run: (() => void) | null}} Task */

export class VirtualClock {
  now = 0;

  /** The delay from which on a timer is a timeout, if the target has a short one. @type {number | undefined} */
  timeout;

  /** How many tasks have run. */
  turns = 0;

  /** By due time, then in the order set. @type {Task[]} */
  tasks = [];

  /** Takes the place of the real schedulers, so make it before the library loads. @param {boolean} patient */
  constructor(patient) {
    this.patient = patient;
    const clock = this;
    const cancel = (/** @type {any} */ task) => {
      if (task?.run) task.run = null;
    };
    const fakes = {
      setImmediate: (/** @type {Function} */ run, /** @type {any[]} */ ...args) =>
        this.add(0, () => run(...args)),
      setTimeout: (/** @type {Function} */ run, delay = 1, /** @type {any[]} */ ...args) =>
        this.add(Math.max(Number(delay) || 1, 1), () => run(...args)),
      clearImmediate: cancel,
      clearTimeout: cancel,
    };
    Object.assign(globalThis, fakes);
    Object.assign(timers, fakes);
    syncBuiltinESMExports();

    const { MessagePort, MessageEvent } = /** @type {any} */ (globalThis);
    const peers = new WeakMap();
    globalThis.MessageChannel = class extends MessageChannel {
      constructor() {
        super();
        peers.set(this.port1, this.port2).set(this.port2, this.port1);
      }
    };
    const post = MessagePort.prototype.postMessage;
    MessagePort.prototype.postMessage = function (
      /** @type {any} */ data,
      /** @type {any} */ transfer,
    ) {
      const peer = peers.get(this);
      if (peer) clock.add(0, () => peer.dispatchEvent(new MessageEvent("message", { data })));
      else post.call(this, data, transfer);
    };
  }

  /** @param {number} delay @param {() => void} run */
  add(delay, run) {
    const task = {
      due: this.now + delay,
      run: /** @type {Task["run"]} */ (run),
      ref: () => task,
      unref: () => {
        if (delay >= HOUSEKEEPING_MILLISECONDS) task.run = null;
        return task;
      },
      hasRef: () => true,
    };
    if (delay >= (this.timeout ?? TIMEOUT_MILLISECONDS)) return task;
    const { tasks } = this;
    tasks.splice(tasks.findLastIndex(({ due }) => due <= task.due) + 1, 0, task);
    return task;
  }

  /**
   * Each task gets a real immediate, so that jobs and ticks drain after it as they always do.
   * @param {() => void} beforeTask
   */
  idle(beforeTask) {
    return new EnginePromise((resolve) => {
      const turn = () => {
        const task = this.tasks.shift();
        if (!task) return resolve(undefined);
        real.setImmediate(turn);
        if (!task.run) return;
        this.now = task.due;
        this.turns++;
        beforeTask();
        task.run();
      };
      real.setImmediate(turn);
    });
  }

  /** Gives real schedulers that we know nothing of the time to show themselves. */
  linger() {
    return new EnginePromise((resolve) => real.setTimeout(resolve, PATIENT_MILLISECONDS));
  }
}

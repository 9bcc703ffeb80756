// Virtual time. With timers and immediates in a queue of ours, we know when a library is idle,
// and nobody waits for a delay.

import { EnginePromise } from "./adapter.mjs";

// A program is over in an instant, so a timeout, or a timer for housekeeping, would never fire.
const TIMEOUT_MS = 5000;
const HOUSEKEEPING_MS = 250;

/** Intervals may never end, so going idle fires each so often, and all of them so often per step. */
const LEAST_TICKS = 20;
const TICKS_PER_STEP = 10;

/** Who reads the time so often in a row is waiting for it to pass. */
const BUSY_READS = 100_000;

/**
 * @typedef {object} Task one call of a timer or an immediate
 * @property {(() => void) | null} run null once it is cancelled
 * @property {number} delay
 * @property {number} due
 * @property {number} serial
 * @property {boolean} repeats
 * @property {boolean} referenced
 * @property {number} program the number of the one that set it, or 0 for the loading of the target
 */

export class VirtualClock {
  now = 0;

  /** How many tasks have run. */
  turns = 0;

  /** Called before each task. @type {(task: Task) => void} */
  beforeTask = () => {};

  #timeout = TIMEOUT_MS;
  #serial = 0;
  #reads = 0;
  #program = 0;

  /** Whose code is running: a timer that was set at load passes that on to those that it sets. */
  #owner = 0;

  /** Which tasks the pause at hand fires. @type {(task: Task) => boolean} */
  #fires = () => false;

  /** Those that it does, by due time and then in the order set. @type {Task[]} */
  #queue = [];

  /** All the others. @type {Task[]} */
  #held = [];

  /** @type {Set<Task>} */
  #intervals = new Set();

  /** @param {import("./host/interface.mjs").Host} host */
  constructor(host) {
    this.host = host;
  }

  /** Drops the timers of the program before. @param {number} timeout the least delay of one */
  startProgram(timeout = TIMEOUT_MS) {
    this.#timeout = timeout;
    this.#owner = ++this.#program;
    this.#held = this.#held.filter((task) => task.run && (task.repeats || !task.program));
  }

  /** The time, for the target. A busy wait gets to see real time pass, or it would never end. */
  read() {
    if (++this.#reads >= BUSY_READS) {
      const real = this.host.now();
      if (this.#reads > BUSY_READS) this.now += real - (this.lastRead ?? real);
      this.lastRead = real;
    }
    return this.now;
  }

  /** @param {() => void} run @param {number} delay 0 for an immediate @returns {Task} */
  add(run, delay = 0, repeats = false) {
    const program = this.#owner;
    const task = { run, delay, repeats, program, referenced: true, due: 0, serial: 0 };
    if (repeats) {
      // An interval outlives its program, as a library may start one on first use and keep it.
      // If the library starts it anew, the old one belonged to something that is gone.
      for (const old of this.#intervals) {
        if (old.program === program) break;
        if (old.program && old.program < program && old.delay === delay) this.cancel(old);
      }
      this.#intervals.add(task);
    }
    return this.#schedule(task);
  }

  /** @param {Task} task */
  cancel(task) {
    task.run = null;
    this.#intervals.delete(task);
  }

  /** Whether going idle would fire anything but intervals. */
  get hasWork() {
    return this.#held.some((task) => task.run && !task.repeats && !this.#isTimeout(task));
  }

  /** @param {number} steps how much the program has asked of the library, which may poll for it */
  idle(steps) {
    const start = this.now;
    return this.#pause((task) => {
      if (!task.repeats) return !this.#isTimeout(task);
      const ticks = LEAST_TICKS + (TICKS_PER_STEP * steps) / this.#intervals.size;
      return task.delay < this.#timeout && task.due <= start + ticks * task.delay;
    });
  }

  /** @param {number} ms */
  async advance(ms) {
    const end = this.now + ms;
    await this.#pause((task) => task.due <= end);
    this.now = Math.max(this.now, end);
  }

  /** Runs the jobs, and the tasks that are ready now. */
  turn() {
    const last = this.#serial;
    return this.#pause(
      (task) => task.serial <= last && task.due <= this.now && !this.#isTimeout(task),
    );
  }

  /** @param {Task} task */
  #isTimeout({ delay, referenced }) {
    return delay >= this.#timeout || (!referenced && delay >= HOUSEKEEPING_MS);
  }

  /** @param {Task} task */
  #schedule(task) {
    task.due = this.now + task.delay;
    task.serial = ++this.#serial;
    if (!this.#fires(task)) this.#held.push(task);
    else this.#queue.splice(this.#queue.findLastIndex(({ due }) => due <= task.due) + 1, 0, task);
    return task;
  }

  /**
   * Each task gets a real immediate, so that jobs and ticks drain after it as they always do.
   * @param {(task: Task) => boolean} fires
   */
  #pause(fires) {
    const tasks = this.#held.filter((task) => task.run);
    this.#queue = tasks.filter(fires).sort((a, b) => a.due - b.due || a.serial - b.serial);
    this.#held = tasks.filter((task) => !fires(task));
    this.#fires = fires;
    return new EnginePromise((resolve) => {
      const next = () => {
        const task = this.#queue.shift();
        this.#owner = task?.program === 0 ? 0 : this.#program;
        this.#reads = 0;
        if (!task) {
          this.#fires = () => false;
          return resolve(undefined);
        }
        this.host.soon(next);
        if (task.run && fires(task)) this.#fire(task, task.run);
        else this.#held.push(task);
      };
      this.host.soon(next);
    });
  }

  /** @param {Task} task @param {() => void} run */
  #fire(task, run) {
    this.now = Math.max(this.now, task.due);
    this.turns++;
    if (task.repeats) this.#schedule(task);
    this.beforeTask(task);
    run();
  }
}

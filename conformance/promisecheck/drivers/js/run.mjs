// One run of one program: its values, its trace, and the steps that every layer has.

import { EnginePromise } from "./adapter.mjs";
import { isError } from "./show.mjs";
import { Values } from "./values.mjs";

/** @typedef {import("./host/interface.mjs").Host} Host */
/** @typedef {Record<string, any>} Step */
/** @typedef {Record<string, (run: Run, step: Step, context?: any) => void>} Steps */
/**
 * @typedef {object} Layer a module in steps/
 * @property {Steps} steps
 * @property {(api: any, host: Host) => string[] | Promise<string[]>} [features]
 * @property {(run: Run) => any} newState
 * @property {(run: Run) => Promise<void>} [idle] how to wait for real schedulers, if it uses those
 * @property {(run: Run) => Promise<void>} [finish] what follows the last idle point
 * @property {(run: Run, error: any) => boolean} [claims] whether the program threw it on purpose
 * @property {(run: Run) => void} [close] cleans up, however the program ended
 */

/** Patience is spent in separate waits, so that one pause of the whole process costs only one. */
export const WAITS = 10;

/** The time that real schedulers which we know nothing of get to show themselves. */
const PATIENT_MS = 10;

/** The program cannot go on, and the trace says why. */
class Abandoned extends Error {}

export class Run {
  /** @type {Run | undefined} */
  static current;

  /** Set for good once the target has done something after it seemed idle. */
  static strayed = false;

  /** @type {object[]} */
  trace = [];

  values = new Values();

  /** How many pieces of the program are on the stack. */
  depth = 0;

  /** On real schedulers, the milliseconds to wait for something that is due. */
  patience = 0;

  threw = false;
  gaveUp = false;
  reported = false;
  watchesReports = true;

  /** What the steps of the layer keep. @type {any} */
  state;

  /** Sends what the host says of errors and rejections to the current trace. @param {Host} host @param {Layer} layer */
  static listenTo(host, layer) {
    host.onUncaught((error) => Run.current?.uncaught(error));
    if (layer.idle) return; // There, an unhandled rejection is one more uncaught error.
    // Any promise counts, as a library may report by rejecting one of the engine's in its place.
    const report = (/** @type {(run: Run) => object} */ event) => {
      const run = Run.current;
      if (run?.watchesReports) {
        run.reported = true;
        run.log(event(run));
      }
    };
    host.onRejections(
      (reason) => report((run) => ({ event: "unhandled", reason: run.show(reason) })),
      () => report(() => ({ event: "handled_late" })),
    );
  }

  /** @param {{api: import("./adapter.mjs").Api, layer: Layer, host: Host, clock: import("./clock.mjs").VirtualClock, patient: boolean}} setting */
  constructor({ api, layer, host, clock, patient }) {
    this.api = api;
    this.layer = layer;
    this.host = host;
    this.clock = clock;
    this.patient = patient;
  }

  /** @param {{steps: Step[], patience?: number, timeout_ms?: number}} request */
  async execute({ steps, patience = 0, timeout_ms }) {
    const { layer, clock } = this;
    Run.current = this;
    this.patience = patience * 1000;
    clock.startProgram(steps, timeout_ms);
    this.state = layer.newState(this);
    try {
      for (const step of steps) {
        if (this.threw) break;
        if (step.step === "idle") await this.idle();
        else if (step.step === "advance" || step.step === "turns") await this.pause(step);
        else this.attempt(() => this.perform([step]));
      }
      await this.idle();
      await layer.finish?.(this);
    } catch (error) {
      if (!layer.idle) throw error;
      if (!(error instanceof Abandoned)) this.logThrow(error);
    }
    layer.close?.(this);
    // Marked as a hang, a trace counts only once a fresh and patient process confirms it.
    if (this.gaveUp) return [{ event: "hung" }, ...this.trace];
    return Run.strayed && !layer.idle ? [{ event: "stray" }] : this.trace;
  }

  async idle() {
    if (!this.layer.idle) return this.log({ event: "idled", turns: await this.drain() });
    if (this.threw) throw new Abandoned(); // What the step left undone would never come.
    await this.layer.idle(this);
  }

  /** @param {Step} step */
  async pause({ ms, count }) {
    if (ms !== undefined) await this.clock.advance(ms, this);
    for (let turn = 0; turn < count; turn++) await this.clock.turn(this);
    this.log({ event: "paused" });
  }

  /** Goes idle on virtual time. @param {() => number} progress changes when the target does something */
  drain(progress = () => this.trace.length) {
    return this.patient ? this.#drainPatiently(progress) : this.clock.idle(this);
  }

  /** Says how many rounds of real timers of 1 ms it would have taken. @param {() => number} progress */
  async #drainPatiently(progress) {
    const { clock } = this;
    const start = clock.now + clock.turns;
    let [end, latest, seen] = [start, start, progress()];
    await clock.idle({
      beforeTask: (task) => {
        if (seen !== progress()) end = latest;
        latest = clock.now + clock.turns;
        if (!task.repeats) end = latest; // An interval counts only if it brings something about.
        this.beforeTask();
        seen = progress();
      },
    });
    const before = progress();
    await new EnginePromise((resolve) => this.host.later(PATIENT_MS, resolve));
    Run.strayed ||= clock.hasWork;
    await clock.idle(); // Intervals may have had too few ticks.
    Run.strayed ||= progress() !== before;
    return Math.ceil((seen === before ? end : latest) - start) || undefined;
  }

  beforeTask() {
    if (this.reported && this.watchesReports) this.log({ event: "turned" });
  }

  /** @param {any} error */
  uncaught(error) {
    if (!this.layer.claims?.(this, error)) this.logError("uncaught", error);
  }

  /** Stops waiting for a real scheduler. @param {object} event @returns {never} */
  giveUp(event) {
    this.gaveUp = true;
    this.log(event);
    throw new Abandoned();
  }

  /** Runs steps as code of the program. @param {Step[]} steps @param {any} [context] */
  perform(steps = [], context = undefined) {
    this.depth++;
    let step;
    try {
      for (step of steps) this.layer.steps[step.step](this, step, context);
    } catch (error) {
      this.logThrow(error, step?.step);
      throw error;
    } finally {
      this.depth--;
    }
  }

  /** Calls into the target from the top, where an error can go no further. @param {() => void} call */
  attempt(call) {
    try {
      call();
    } catch (error) {
      this.logThrow(error);
    }
  }

  /** @param {object} event */
  log(event) {
    Run.strayed ||= Run.current !== this;
    this.trace.push(event);
  }

  /** @param {any} error @param {string} [step] */
  logThrow(error, step) {
    if (!this.threw) this.logError("threw", error, step);
    this.threw = true;
  }

  /** @param {string} event @param {any} error @param {string} [step] */
  logError(event, error, step) {
    const ours = this.values.names.has(error) || !isError(error);
    const message = ours ? undefined : String(error).slice(0, 300);
    this.log({ event, error: this.show(error), step, message });
  }

  /** @param {string} name */
  get(name) {
    return this.values.get(name);
  }

  /** @param {any} value */
  show(value) {
    return this.values.show(value);
  }
}

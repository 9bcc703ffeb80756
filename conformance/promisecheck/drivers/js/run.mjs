// One run of one program: its values, its trace, and the steps that every layer has.

import { isError } from "./show.mjs";
import { Values } from "./values.mjs";

/** @typedef {Record<string, any>} Step */
/** @typedef {Record<string, (run: Run, step: Step, context?: any) => void>} Steps */
/** @typedef {{steps: Steps, features?: (api: any) => string[], newState: () => any, finish: (run: Run) => Promise<void>}} Layer */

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

  threw = false;
  reported = false;
  watchesReports = true;

  /** Sends what the process says of errors and rejections to the current trace. */
  static watchProcess() {
    // Any promise counts, as a library may report by rejecting one of the engine's in its place.
    const report = (/** @type {(run: Run) => object} */ event) => {
      const run = Run.current;
      if (run?.watchesReports) {
        run.reported = true;
        run.log(event(run));
      }
    };
    process.on("unhandledRejection", (reason) =>
      report((run) => ({ event: "unhandled", reason: run.show(reason) })),
    );
    process.on("rejectionHandled", () => report(() => ({ event: "handled_late" })));
    process.on("uncaughtException", (error) => Run.current?.logError("uncaught", error));
  }

  /** @param {import("./adapter.mjs").Api} api @param {Layer} layer @param {import("./clock.mjs").VirtualClock} clock */
  constructor(api, layer, clock) {
    this.api = api;
    this.layer = layer;
    this.clock = clock;
    /** What the steps of the layer keep. */
    this.state = layer.newState();
  }

  /** @param {Step[]} steps */
  async execute(steps) {
    Run.current = this;
    for (const step of steps) {
      if (this.threw) break;
      if (step.step === "idle") await this.idle();
      else this.attempt(() => this.perform([step]));
    }
    await this.idle();
    await this.layer.finish(this);
    return Run.strayed ? [{ event: "stray" }] : this.trace;
  }

  async idle() {
    const { clock } = this;
    const start = clock.now + clock.turns;
    await this.drain();
    const turns = (clock.patient && Math.ceil(clock.now + clock.turns - start)) || undefined;
    this.log({ event: "idled", turns });
  }

  /** @param {() => number} progress changes when the target does something */
  async drain(progress = () => this.trace.length) {
    await this.clock.idle(
      () => this.reported && this.watchesReports && this.log({ event: "turned" }),
    );
    if (this.clock.patient) {
      const before = progress();
      await this.clock.linger();
      Run.strayed ||= progress() !== before || this.clock.tasks.length > 0;
    }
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

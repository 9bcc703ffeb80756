// The bodies that the executor layer starts, and the ways of starting them.

/** @typedef {Generator<any, any, any>} Body */

/** Like `show`, but it looks into dicts, and shortens no list. @param {Run} run @param {any} value @returns {string} */
export function spell(run, value, depth = 0) {
  if (typeof value !== "object" || !value || run.values.names.has(value) || depth > 20) {
    return run.show(value);
  }
  const inner = (/** @type {any} */ part) => spell(run, part, depth + 1);
  if (Array.isArray(value)) return `[${Array.from(value, inner).join(", ")}]`;
  if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) return run.show(value);
  const entries = Object.entries(value).map(([key, part]) => `${key}: ${inner(part)}`);
  return `{${entries.join(", ")}}`;
}

/** @param {Run} run @param {Step} step */
export const viaOf = ({ api }, step) => step.via ?? (api.co ? "co" : api.wrap ? "wrap" : "await");

/** The engine awaits each thing that the body yields, and returns what it returns. @param {Body} body */
async function natively(body) {
  let next = body.next();
  while (!next.done) {
    let value;
    try {
      value = await next.value;
    } catch (error) {
      next = body.throw(error);
      continue;
    }
    next = body.next(value);
  }
  return next.value;
}

/** Gives a function that starts `body`. @param {import("./executor.mjs").LayerRun} run @param {string} via @param {(...args: any[]) => Body} body @returns {Function} */
export function starter(run, via, body) {
  const { api } = run;
  if (via === "co") return () => api.co(body);
  if (via === "wrap") return api.wrap(body);
  if (via === "await") return () => natively(body());
  run.shared ??= api.wrap(function* (/** @type {() => Body} */ inner) {
    return yield* inner();
  });
  return () => run.shared(body);
}

/** @param {Run} run @param {string} event @param {string} body @param {string} state @param {any} value */
const log = (run, event, body, state, value) =>
  run.log({ event, body, state, value: spell(run, value) });

/** Runs some steps of the body `id`. @param {Run} run @param {string} id @param {Step[]} steps @returns {Body} */
function* block(run, id, steps = []) {
  for (const [index, step] of steps.entries()) {
    if (step.step === "finally") {
      try {
        return yield* block(run, id, steps.slice(index + 1));
      } finally {
        run.log({ event: "cleaning_up", body: id });
        yield* block(run, id, step.body);
      }
    } else if (step.step === "yield") {
      const value = run.get(step.value);
      run.log({ event: "yielded", body: id, value: run.show(value) });
      try {
        log(run, "resumed", id, "fulfilled", yield value);
      } catch (error) {
        log(run, "resumed", id, "rejected", error);
        if (step.escapes) throw error;
      }
    } else run.perform([step]);
  }
}

/** The generator function for a step with a body. @param {Run} run @param {Step} step */
export const routine = (run, { id, body, returns = "undefined", throws }) =>
  function* (/** @type {any[]} */ ...args) {
    run.log({ event: "began", body: id, arguments: args.map((arg) => spell(run, arg)) });
    try {
      yield* block(run, id, body);
      if (throws) throw run.get(throws);
    } catch (error) {
      log(run, "ended", id, "rejected", error);
      throw error;
    }
    log(run, "ended", id, "fulfilled", run.get(returns));
    return run.get(returns);
  };

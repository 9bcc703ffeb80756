// The engine's own promises, and Node's loop and thread pool.

import { write } from "node:fs";

export default { Promise };
export const isEngine = true;
export const nativeAwait = true;

const isNode = !process.versions.deno && !process.versions.bun;

/** @type {Record<string, (first: any, second?: any, ...rest: any[]) => unknown>} */
const timers = {
  soon: (...call) => clearImmediate.bind(null, setImmediate(...call)),
  later: (ms, callback, ...args) => clearTimeout.bind(null, setTimeout(callback, ms, ...args)),
  job: (callback) => Promise.resolve().then(callback),
};

export const loop = isNode && (() => timers);
export const pool = isNode && (() => ({ write }));

export const traits = isNode && {
  timer_resolution: 0.002, // libuv counts whole milliseconds, on a clock that may lag by one.
  timer_ties: "in-order",
  infinite_delay: "fires",
  late_cancel: "ignored",
  pool_size: Number.parseInt(process.env.UV_THREADPOOL_SIZE ?? "4", 10) || 1,
};

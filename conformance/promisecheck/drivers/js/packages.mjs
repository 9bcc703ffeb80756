// How to call well-known packages whose exports do not carry our names.
// An entry translates calling conventions, and never counts, queues, orders or guards.
// Reproducers quote its parts, and name the package as its first parameter does.

/** @typedef {() => any} Task */
/** @typedef {(tasks: Task[], n: number) => any} Batch */
/** @typedef {(body: any) => any} Executor */
/** @typedef {{Promise: any, co: Executor, wrap: Executor, limiter: (n: number) => (task: Task) => any, parallel: Batch, gather: Batch, traits: object}} Adapter */
/** @typedef {(exported: any, major: number, load: (name: string) => any) => Partial<Adapter>} Translation */

/** @type {Record<string, Translation>} */
const PACKAGES = {
  // co 3 gives a thunk, and has no wrap.
  co: (co, major) =>
    major >= 4
      ? { co, wrap: co.wrap }
      : {
          co: (body) =>
            new Promise((resolve, reject) => {
              co(body)((/** @type {any} */ error, /** @type {any} */ value) =>
                error ? reject(error) : resolve(value),
              );
            }),
        },

  bluebird: (Bluebird) => ({
    Promise: Bluebird,
    co: (body) => Bluebird.coroutine(body)(),
    wrap: (body) => Bluebird.coroutine(body),
    traits: { yieldables: "promises" },
  }),

  // co would take a bare task for a callback thunk.
  "co-parallel": (coParallel, _, load) => {
    const co = load("co");
    return {
      parallel: (tasks, n) => {
        const generators = tasks.map(
          (task) =>
            function* () {
              return /** @type {unknown} */ (yield task());
            },
        );
        return co(coParallel(generators, n));
      },
      traits: { default_limit: 5 },
    };
  },

  "co-gather": (coGather, major, load) => {
    const [co, traits] = [major < 1 && load("co"), { default_limit: 5 }];
    if (!co) return { gather: coGather, traits };
    return {
      gather: (tasks, n) => {
        const generators = tasks.map(
          (task) =>
            function* () {
              return /** @type {unknown} */ (yield task());
            },
        );
        return co(coGather(generators, n));
      },
      traits,
    };
  },

  // A callback takes a falsy error for success, so reasons travel in a box.
  async: (async) => ({
    parallel: (tasks, n) =>
      new Promise((resolve, reject) => {
        const run = (/** @type {Task} */ task, /** @type {Function} */ done) => {
          const result = new Promise((started) => started(task()));
          result.then(
            (value) => done(null, value),
            (reason) => done({ reason }),
          );
        };
        async.mapLimit(tasks, n, run, (/** @type {any} */ box, /** @type {any} */ values) =>
          box ? reject(box.reason) : resolve(values),
        );
      }),
    traits: { unstarted: "dropped" },
  }),

  "p-all": (pAll) => ({ parallel: (tasks, concurrency) => pAll(tasks, { concurrency }) }),

  "p-map": (pMap) => ({
    parallel: (tasks, concurrency) =>
      pMap(tasks, (/** @type {Task} */ task) => task(), { concurrency }),
    traits: { unstarted: "dropped" },
  }),

  // From version 2 on it gives results as they come, which is none of our shapes.
  "tiny-async-pool": (tinyAsyncPool, major) =>
    major >= 2
      ? {}
      : { parallel: (tasks, n) => tinyAsyncPool(n, tasks, (/** @type {Task} */ task) => task()) },

  "p-limit": (pLimit) => ({ limiter: pLimit }),
  "promise-limit": (promiseLimit) => ({ limiter: promiseLimit }),
  throat: (throat) => ({ limiter: throat }),

  "p-queue": (PQueue) => ({
    limiter: (concurrency) => {
      const queue = new PQueue({ concurrency });
      return (task) => queue.add(task);
    },
  }),
};

/** @param {string} name */
export const translationOf = (name) => Object.hasOwn(PACKAGES, name) && PACKAGES[name];

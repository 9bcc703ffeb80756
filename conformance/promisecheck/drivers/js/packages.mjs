// How to call well-known packages whose exports do not carry our names.
// An entry translates calling conventions, and never counts, queues, orders or guards.

/** @typedef {(exported: any, major: number, require: (name: string) => any) => object} Translation */

/** @typedef {() => any} Task */
/** @typedef {(tasks: Task[], n: number) => any} Batch */

/** @param {Task} task */
const call = (task) => task();

/** co would take a task for a callback thunk. @param {Task} task */
const asGenerator = (task) =>
  function* () {
    return /** @type {unknown} */ (yield task());
  };

/** @param {any} co @param {any} generatorFunction @returns {Batch} */
const underCo = (co, generatorFunction) => (tasks, n) =>
  co(generatorFunction(tasks.map(asGenerator), n));

/** A callback takes a falsy error for success, so reasons travel in a box. @param {any} async @returns {Batch} */
const mapLimit = (async) => (tasks, n) =>
  new Promise((resolve, reject) => {
    const run = (/** @type {Task} */ task, /** @type {Function} */ done) => {
      new Promise((started) => started(task())).then(
        (value) => done(null, value),
        (reason) => done({ reason }),
      );
    };
    async.mapLimit(tasks, n, run, (/** @type {any} */ box, /** @type {any} */ values) =>
      box ? reject(box.reason) : resolve(values),
    );
  });

/** @param {Batch} parallel @param {object} [traits] */
const batch = (parallel, traits) => ({ parallel, traits });

/** @type {Translation} */
const limiter = (exported) => ({ limiter: (/** @type {number} */ n) => exported(n) });

/** @type {Record<string, Translation>} */
export const PACKAGES = {
  // co 3 gives a thunk, and has no wrap.
  co: (co, major) =>
    major >= 4
      ? { co: (/** @type {any} */ body) => co(body), wrap: co.wrap }
      : {
          co: (/** @type {any} */ body) =>
            new Promise((resolve, reject) =>
              co(body)((/** @type {any} */ error, /** @type {any} */ value) =>
                error ? reject(error) : resolve(value),
              ),
            ),
        },

  bluebird: (Bluebird) => ({
    Promise: Bluebird,
    co: (/** @type {any} */ body) => Bluebird.coroutine(body)(),
    wrap: (/** @type {any} */ body) => Bluebird.coroutine(body),
    traits: { yieldables: "promises" },
  }),

  "co-parallel": (parallel, _, require) =>
    batch(underCo(require("co"), parallel), { default_limit: 5 }),

  "co-gather": (gather, major, require) => ({
    gather: major >= 1 ? gather : underCo(require("co"), gather),
    traits: { default_limit: 5 },
  }),

  async: (async) => batch(mapLimit(async), { unstarted: "dropped" }),

  "p-all": (pAll) => batch((tasks, concurrency) => pAll(tasks, { concurrency })),

  "p-map": (pMap) =>
    batch((tasks, concurrency) => pMap(tasks, call, { concurrency }), { unstarted: "dropped" }),

  // From version 2 on it gives results as they come, which is none of our shapes.
  "tiny-async-pool": (pool, major) => (major >= 2 ? {} : batch((tasks, n) => pool(n, tasks, call))),

  "p-limit": limiter,
  "promise-limit": limiter,
  throat: limiter,

  "p-queue": (exported) => ({
    limiter(/** @type {number} */ concurrency) {
      const queue = new (exported.default ?? exported)({ concurrency });
      return (/** @type {Task} */ task) => queue.add(task);
    },
  }),
};

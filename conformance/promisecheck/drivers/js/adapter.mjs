// Loads a target, and finds the parts that can be checked among its exports.

import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import vm from "node:vm";

export const EnginePromise = Promise;
const here = join(process.cwd(), "index.js");
export const requireHere = createRequire(here);

/** @typedef {{exports: any[], notes: string[]}} Library the objects to look in, best first */
/** @typedef {{promise: any, resolve: (value: any) => void, reject: (reason: any) => void}} Deferred */

/** Imports a package or a file as a module in the current directory would. @param {string} specifier */
async function importHere(specifier) {
  if (specifier.startsWith("data:")) return import(specifier);
  try {
    return await import(pathToFileURL(requireHere.resolve(specifier)).href);
  } catch (error) {
    if (/** @type {any} */ (error)?.code !== "ERR_PACKAGE_PATH_NOT_EXPORTED") throw error;
    const importModuleDynamically = vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
    return vm.runInThisContext("(s) => import(s)", { filename: here, importModuleDynamically })(specifier);
  }
}

/** A polyfill shows its own promise only where there is no other. @param {string} specifier */
function loadWithoutEnginePromise(specifier) {
  for (const path of Object.keys(requireHere.cache)) delete requireHere.cache[path];
  Reflect.deleteProperty(globalThis, "Promise");
  try {
    const exported = requireHere(specifier);
    return [exported?.default, exported, { Promise: globalThis.Promise }];
  } catch {
    return []; // It needs the engine's promise, so it is no polyfill.
  } finally {
    globalThis.Promise = EnginePromise;
  }
}

/** @param {string} specifier @returns {Promise<Library>} */
export async function loadLibrary(specifier) {
  const namespace = await importHere(specifier);
  const exports = [namespace.default?.default, namespace.default, namespace];
  if (namespace.isEngine) return { exports, notes: [] };
  if (globalThis.Promise !== EnginePromise) exports.push({ Promise: globalThis.Promise });
  const found = findConstructor(exports);
  if (found ? !makesEnginePromises(found) : findDeferred(exports)) return { exports, notes: [] };

  const polyfill = loadWithoutEnginePromise(specifier);
  const own = findConstructor(polyfill);
  if (own && !makesEnginePromises(own)) {
    const note = "It merely hands back the engine's own Promise, so that was hidden to check its polyfill.";
    return { exports: polyfill, notes: [note] };
  }
  const note = "It merely hands back the engine's own Promise, so the verdicts are the engine's.";
  return { exports, notes: found ? [note] : [] };
}

/** @param {any} promise */
export function isEnginePromise(promise) {
  return promise != null && Object.getPrototypeOf(promise) === EnginePromise.prototype;
}

/** @param {any} Constructor */
function makesEnginePromises(Constructor) {
  return isEnginePromise(new Constructor(() => {}));
}

/** An exported function, bound to its owner. @param {any[]} owners @param {string[]} names */
function method(owners, ...names) {
  for (const name of names) {
    const owner = owners.find((candidate) => typeof candidate?.[name] === "function");
    if (owner) return owner[name].bind(owner);
  }
}

/** @param {any[]} exports */
function findConstructor(exports) {
  const named = exports.map((owner) => owner?.Promise).find((found) => typeof found === "function");
  return named ?? exports.find(isPromiseConstructor);
}

/** co, too, calls its argument and returns a promise, but passes it nothing. @param {any} candidate */
function isPromiseConstructor(candidate) {
  if (typeof candidate !== "function") return false;
  if (typeof candidate.prototype?.then === "function") return true;
  let resolves = false;
  try {
    const made = new candidate((/** @type {any} */ resolve) => {
      resolves = typeof resolve === "function";
    });
    return resolves && typeof made.then === "function";
  } catch {
    return false;
  }
}

/** @param {any[]} exports @param {any} [Constructor] @returns {(() => Deferred) | undefined} */
function findDeferred(exports, Constructor) {
  const make = method(exports, "deferred", ...(Constructor ? [] : ["defer", "Deferred", "Defer"]));
  if (make) {
    return () => {
      const made = make();
      const getter = typeof made.promise === "function" && !made.promise.then;
      const promise = getter ? made.promise() : made.promise;
      return { promise, resolve: (value) => made.resolve(value), reject: (reason) => made.reject(reason) };
    };
  }
  if (!Constructor) return undefined;
  return () => {
    const made = /** @type {Deferred} */ ({});
    made.promise = new Constructor((/** @type {any} */ resolve, /** @type {any} */ reject) => {
      made.resolve = resolve;
      made.reject = reject;
    });
    return made;
  };
}

/** The target's parts under our names. What it lacks is undefined. @param {Library} library */
export function adapt({ exports }) {
  const Constructor = findConstructor(exports);
  const statics = [Constructor];
  const cast = method(statics, "resolve");
  return {
    Promise: Constructor,
    deferred: findDeferred(exports, Constructor),
    cast,
    resolved: cast ?? method(exports, "resolved"),
    rejected: cast ? method(statics, "reject") : method(exports, "rejected"),
    all: method(statics, "all"),
    allSettled: method(statics, "allSettled"),
    any: method(statics, "any"),
    race: method(statics, "race"),
    traits: exports.find((owner) => owner?.traits)?.traits ?? {},
  };
}

/** @typedef {Record<string, any>} Api */

// Loads a target, and finds the parts that can be checked among its exports.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { isAbsolute, join } from "node:path";
import { pathToFileURL } from "node:url";
import vm from "node:vm";
import { PACKAGES } from "./packages.mjs";

export const EnginePromise = Promise;
const OTHER_NAMES_FOR_DEFERRED = ["defer", "Deferred", "Defer"];
const here = join(process.cwd(), "index.js");
const requireHere = createRequire(here);

/** @typedef {{exports: any[], notes: string[]}} Library the objects to look in, best first */
/** @typedef {{promise: any, resolve: (value: any) => void, reject: (reason: any) => void}} Deferred */

/** Imports a package or a file as a module in the current directory would. @param {string} specifier */
async function importHere(specifier) {
  if (specifier.startsWith("data:")) return import(specifier);
  try {
    return await import(pathToFileURL(requireHere.resolve(specifier)).href);
  } catch (error) {
    // A package may export itself to `import` only, and Bun then says that there is none.
    const { code } = Object(error);
    const { Bun } = /** @type {any} */ (globalThis);
    if (Bun && code === "MODULE_NOT_FOUND")
      return import(Bun.resolveSync(specifier, process.cwd()));
    if (code !== "ERR_PACKAGE_PATH_NOT_EXPORTED") throw error;
    const importModuleDynamically = vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
    return vm.runInThisContext("(s) => import(s)", { filename: here, importModuleDynamically })(
      specifier,
    );
  }
}

/** @param {string} specifier */
export function packageOf(specifier) {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

/** @param {string} specifier @returns {{name: string, version: string} | undefined} */
export function manifestOf(specifier) {
  if (isAbsolute(specifier) || /^(\.|data:)/.test(specifier)) return undefined;
  const path = (requireHere.resolve.paths(specifier) ?? [])
    .map((folder) => join(folder, packageOf(specifier), "package.json"))
    .find((candidate) => existsSync(candidate));
  return path && JSON.parse(new TextDecoder().decode(readFileSync(path)));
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
  const manifest = specifier === packageOf(specifier) ? manifestOf(specifier) : undefined;
  if (manifest && Object.hasOwn(PACKAGES, manifest.name)) {
    const major = Number.parseInt(manifest.version, 10);
    const exported = namespace.default ?? namespace;
    return { exports: [PACKAGES[manifest.name](exported, major, requireHere)], notes: [] };
  }
  if (namespace.isEngine) return { exports, notes: [] };
  if (globalThis.Promise !== EnginePromise) exports.push({ Promise: globalThis.Promise });
  const found = findConstructor(exports);
  if (found ? !makesEnginePromises(found) : findDeferred(exports)) return { exports, notes: [] };

  const polyfill = loadWithoutEnginePromise(specifier);
  const own = findConstructor(polyfill);
  if (own && !makesEnginePromises(own)) {
    const note =
      "It merely hands back the engine's own Promise, so that was hidden to check its polyfill.";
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

/** @param {any[]} owners @param {string} name */
function property(owners, name) {
  return owners.find((owner) => owner?.[name])?.[name];
}

/** @param {any[]} exports */
function findConstructor(exports) {
  const named = exports
    .map((owner) => owner?.Promise)
    .filter((found) => typeof found === "function");
  const working = [...named, ...exports].find(takesExecutor);
  if (working || method(exports, ...OTHER_NAMES_FOR_DEFERRED)) return working;
  // One that is too faulty to call its executor is still the thing to check.
  return named[0] ?? exports.find((owner) => typeof owner?.prototype?.then === "function");
}

/** co, too, calls its argument and returns a promise, but passes it nothing. @param {any} candidate */
function takesExecutor(candidate) {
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
  const make = method(exports, "deferred", ...(Constructor ? [] : OTHER_NAMES_FOR_DEFERRED));
  if (make) {
    return () => {
      const made = make();
      const getter = typeof made.promise === "function" && !made.promise.then;
      const promise = getter ? made.promise() : made.promise;
      return {
        promise,
        resolve: (value) => made.resolve(value),
        reject: (reason) => made.reject(reason),
      };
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
    co: method(exports, "co"),
    wrap: method(exports, "wrap"),
    nativeAwait: property(exports, "nativeAwait"),
    loop: property(exports, "loop"),
    pool: property(exports, "pool"),
    parallel: method(exports, "parallel"),
    gather: method(exports, "gather"),
    limiter: method(exports, "limiter"),
    traits: property(exports, "traits") ?? {},
  };
}

/** @typedef {Record<string, any>} Api */

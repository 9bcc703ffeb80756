// A polyfill shows its own code only where the engine has none, so this hides the engine's.

import { adapt, EnginePromise, isEnginePromise, ownersIn } from "../../adapter.mjs";
import { importAgain } from "./reloading.mjs";

/** @typedef {import("../../adapter.mjs").Api} Api */
/** @typedef {[owner: any, name: string]} Place */

/** Those that came after ES2015, and so have polyfills of their own. @type {Place[]} */
const LATER_METHODS = [
  [EnginePromise, "allSettled"],
  [EnginePromise, "any"],
  [EnginePromise.prototype, "finally"],
];

/** Whatever `load` installs in a hidden place stays there. @template T @param {Place[]} places @param {() => Promise<T>} load */
async function whileHidden(places, load) {
  const saved = places.map(([owner, name]) => Object.getOwnPropertyDescriptor(owner, name) ?? {});
  for (const [owner, name] of places) delete owner[name];
  try {
    return await load();
  } finally {
    for (const [i, [owner, name]] of places.entries())
      if (!owner[name]) Object.defineProperty(owner, name, saved[i]);
  }
}

/** With a constructor that the module has installed in place of the engine's. @param {any} namespace */
export function ownersWithGlobal(namespace) {
  const { Promise: installed } = globalThis;
  return [...ownersIn(namespace), installed === EnginePromise ? undefined : { Promise: installed }];
}

/** @param {Api} api */
export const makesEnginePromises = (api) => api.deferred && isEnginePromise(api.deferred().promise);

/**
 * The target's parts where there is no Promise. Asking for that is no error: it has no polyfill.
 * @param {string} specifier @param {boolean} isAdapter @returns {Promise<{own?: Api, namespace?: any, error?: string}>}
 */
export async function loadWithoutPromise(specifier, isAdapter) {
  try {
    return await whileHidden([[globalThis, "Promise"]], async () => {
      const namespace = await importAgain(specifier);
      const api = adapt(ownersWithGlobal(namespace), isAdapter);
      return { own: api.deferred?.() && api, namespace };
    });
  } catch (error) {
    const needsPromise = error instanceof ReferenceError && /\bPromise\b/.test(error.message);
    return needsPromise ? {} : { error: String(error) };
  }
}

/** Loads the target where Promise lacks its later methods, and names those that it adds. @param {string} specifier */
export async function installMethods(specifier) {
  return whileHidden(LATER_METHODS, async () => {
    await importAgain(specifier).catch(() => {}); // It may need one of them.
    return LATER_METHODS.filter(([owner, name]) => owner[name]).map(([, name]) => name);
  });
}

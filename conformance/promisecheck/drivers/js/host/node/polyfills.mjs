// A polyfill shows its own code only where the engine has none, so this hides the engine's.

import * as adapter from "../../adapter.mjs";
import { hiding } from "../../source.mjs";
import { ENGINE, textOf } from "./modules.mjs";
import { importAgain, importsCommonJs } from "./reloading.mjs";

const { adapt, CannotCheck, EnginePromise, makesEnginePromises, ownersWithGlobal } = adapter;

const HANDS_BACK = "It merely hands back the engine's own Promise, so";
/** What an adapter for the engine's promises has no cause to do. */
const DEFINES_THEN = /(?<![.\w])then\s*(:|\([^()]*\)\s*\{)|\.then\s*=[^=]/;
const WARM_UP = 'await import("/dev/null"); // Node needs Promise when it first imports CommonJS.';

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

/**
 * The target's parts where there is no Promise. Asking for that is no error: it has no polyfill.
 * @param {string} specifier @param {boolean} isAdapter @returns {Promise<{own?: Api, namespace?: any, error?: string}>}
 */
async function loadWithoutPromise(specifier, isAdapter) {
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

/** Loads the target where Promise lacks its later methods, and gives those that it adds. @param {string} specifier */
const installMethods = (specifier) =>
  whileHidden(LATER_METHODS, async () => {
    await importAgain(specifier).catch(() => {}); // It may need one of them.
    return LATER_METHODS.filter(([owner, name]) => owner[name]).map(([, name]) => name);
  });

/**
 * @param {string} specifier @param {boolean} isAdapter
 * @param {Api | undefined} handedBack the parts, if they make the engine's promises
 * @param {(api?: Api, namespace?: any) => Source} sourceOf by default, for the first loading
 * @returns {Promise<Library | undefined>}
 */
export async function loadPolyfill(specifier, isAdapter, handedBack, sourceOf) {
  const source = sourceOf(); // Now, as loading anew empties the cache that this looks in.
  const { own, namespace, error } = await loadWithoutPromise(specifier, isAdapter);
  if (own && makesEnginePromises(own)) throw neverRan("still does when that is hidden");
  if (own) {
    const source = hiding(sourceOf(own, namespace), ["globalThis.Promise"]);
    if (ENGINE === "Node" && importsCommonJs(specifier)) source.setup.unshift(WARM_UP);
    return { api: own, notes: [`${HANDS_BACK} that was hidden to check its polyfill.`], source };
  }

  const methods = await installMethods(specifier);
  if (methods.length) {
    const note = `It adds ${methods.join(", ")} to the engine's own Promise. The other verdicts are the engine's.`;
    const { allSettled, any, ...rest } = adapt([EnginePromise], true);
    const api = { ...(handedBack ?? rest), allSettled, any };
    const places = methods.map((name) => `Promise.${name.replace("finally", "prototype.$&")}`);
    return { api, notes: [note], source: hiding(source, places) };
  }
  if (!handedBack) return undefined;
  if (error) throw neverRan(`with that hidden it throws ${error.split("\n")[0]}`);
  if (!isAdapter) throw neverRan("has no other");
  if (DEFINES_THEN.test(textOf(specifier))) throw neverRan("cannot load without it to use its own");
  return { api: handedBack, notes: [`${HANDS_BACK} the verdicts are the engine's.`], source };
}

/** @param {string} why */
function neverRan(why) {
  return new CannotCheck(
    `it hands back the engine's own Promise, and ${why}`,
    "Name the file that has its own constructor, or write an adapter that exports that.\n" +
      "To check the engine itself, name it as the target, as in: promisecheck run node",
  );
}

// Loads a target, and decides which of its code is checked.

import { ADAPTER_PARTS, adapt, CannotCheck, EnginePromise, ownersIn } from "../../adapter.mjs";
import { PACKAGES } from "../../packages.mjs";
import { hiding, sourceOf, sourceOfModule, sourceOfPackage } from "../../source.mjs";
import { declaresTraits, looksLikeAdapter, vet } from "../../vetting.mjs";
import { notesOnBuilds } from "./builds.mjs";
import {
  ENGINE,
  importHere,
  isPackage,
  manifestOf,
  moduleOf,
  packageOf,
  REQUIRE,
  requireHere,
  textOf,
} from "./modules.mjs";
import {
  installMethods,
  loadWithoutPromise,
  makesEnginePromises,
  ownersWithGlobal,
} from "./polyfills.mjs";
import { importsCommonJs } from "./reloading.mjs";

/** @typedef {import("../interface.mjs").Library} Library */

const DRIVER = new URL("../..", import.meta.url).pathname;
const HANDS_BACK = "It merely hands back the engine's own Promise, so";
/** What an adapter for the engine's promises has no cause to do. */
const DEFINES_THEN = /(?<![.\w])then\s*(:|\([^()]*\)\s*\{)|\.then\s*=[^=]/;
const WARM_UP = 'await import("/dev/null"); // Node needs Promise when it first imports CommonJS.';
const WRITE_ADAPTER =
  "`promisecheck init` starts an adapter. A module that exports traits, even {}, counts as one.";

/** @param {string} specifier @returns {Promise<Library>} */
export async function load(specifier) {
  const library = await loadLibrary(specifier);
  const notes = [...(await notesOnBuilds(specifier)), ...library.notes];
  return { ...library, notes, version: manifestOf(specifier)?.version };
}

/** Why the target did not load. @param {any} error @param {string} specifier */
export function explain(error, specifier) {
  if (error instanceof CannotCheck) return error;
  const cause = String(error?.message ?? error).split("\n")[0];
  if (/MODULE_NOT_FOUND/.test(error?.code) && cause.includes(`'${specifier}'`)) {
    return new CannotCheck(
      `there is no module ${specifier} to be found from ${process.cwd()}`,
      `Run promisecheck in a project that has it, or run: npm install ${packageOf(specifier)}`,
    );
  }
  const place = String(error?.stack).match(/(?<=^|[ (]|file:\/\/)\/[^\n():]+:\d+/)?.[0];
  const where = place && !place.startsWith(DRIVER) ? `, at ${place}` : "";
  return new CannotCheck(
    `${error?.name ?? "it threw"}: ${cause}${where}`,
    `Make it load in plain ${ENGINE}, or write an adapter file that sets up what it needs.`,
  );
}

/** @param {string} specifier @returns {Promise<Library>} */
async function loadLibrary(specifier) {
  const namespace = await importHere(specifier);
  if (namespace.isEngine) {
    const api = adapt(ownersIn(namespace), true);
    return { api, notes: [], source: sourceOf(api) };
  }
  const manifest = specifier === packageOf(specifier) ? manifestOf(specifier) : undefined;
  if (manifest && Object.hasOwn(PACKAGES, manifest.name)) {
    const [translation, module] = [PACKAGES[manifest.name], moduleOf(specifier, namespace)];
    const require = (/** @type {string} */ name) => {
      module.definitions[name] = `const ${name} = ${REQUIRE}("${name}");`;
      return requireHere(name);
    };
    const major = Number.parseInt(manifest.version, 10);
    const adapter = translation(ownersIn(namespace).find(Boolean), major, require);
    const api = adapt([adapter], true);
    return { api, notes: [], source: sourceOfPackage(api, module, translation, adapter) };
  }
  const owners = ownersWithGlobal(namespace);
  const isAdapter = declaresTraits(owners) || (!isPackage(specifier) && looksLikeAdapter(owners));
  const notes = isAdapter ? vet(owners) : notesOnNamesakes(owners);
  const api = adapt(owners, isAdapter);
  const hasParts = api.deferred || api.nativeAwait || ADAPTER_PARTS.some((name) => api[name]);
  const source = sourceOfTarget(api, specifier, namespace);
  if (hasParts && !makesEnginePromises(api)) return { api, notes, source };

  const polyfill = await loadPolyfill(specifier, isAdapter, hasParts ? api : undefined, source);
  if (polyfill) return { ...polyfill, notes: [...notes, ...polyfill.notes] };
  const hint = [...notes, WRITE_ADAPTER].join("\n");
  throw new CannotCheck("it exports nothing that can be checked without an adapter", hint);
}

/** @param {Library["api"]} api @param {string} specifier @param {any} namespace */
const sourceOfTarget = (api, specifier, namespace) =>
  sourceOfModule(api, moduleOf(specifier, namespace), manifestOf(specifier)?.name);

/** Refuses a library that has our names for other things, unless it is a promise class. @param {any[]} owners */
function notesOnNamesakes(owners) {
  const exported = (/** @type {string} */ name) =>
    owners.some((owner) => typeof owner?.[name] === "function");
  const names = ADAPTER_PARTS.filter(exported).join(", ");
  if (!names) return [];
  const doubt = `nothing says how to call its ${names}`;
  if (owners.some((owner) => owner?.prototype?.then))
    return [`Only its promises are checked: without an adapter, ${doubt}.`];
  throw new CannotCheck(`it needs an adapter, as ${doubt}`, WRITE_ADAPTER);
}

/**
 * @param {string} specifier @param {boolean} isAdapter
 * @param {Library["api"] | undefined} handedBack the parts, if they make the engine's promises
 * @param {Library["source"]} source for those parts
 * @returns {Promise<Library | undefined>}
 */
async function loadPolyfill(specifier, isAdapter, handedBack, source) {
  const { own, namespace, error } = await loadWithoutPromise(specifier, isAdapter);
  if (own && makesEnginePromises(own)) throw neverRan("still does when that is hidden");
  if (own) {
    const source = hiding(sourceOfTarget(own, specifier, namespace), ["globalThis.Promise"]);
    if (ENGINE === "Node" && importsCommonJs(specifier)) source.setup.unshift(WARM_UP);
    return { api: own, notes: [`${HANDS_BACK} that was hidden to check its polyfill.`], source };
  }

  const methods = await installMethods(specifier);
  if (methods.length) {
    const note = `It adds ${methods.join(", ")} to the engine's own Promise. The other verdicts are the engine's.`;
    const { allSettled, any, ...rest } = adapt([EnginePromise], true);
    const places = methods.map(
      (name) => `Promise.${name === "finally" ? "prototype." : ""}${name}`,
    );
    return {
      api: { ...(handedBack ?? rest), allSettled, any },
      notes: [note],
      source: hiding(source, places),
    };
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

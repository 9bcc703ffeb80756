// Says in source code how the target was loaded and where its parts are, for reproducers to use.

import { relative } from "node:path";
import { ADAPTER_PARTS, EnginePromise } from "./adapter.mjs";
import { buildsOf, fileOf, isPackage, requireHere } from "./host/node/modules.mjs";

/** @typedef {{parts: Record<string, string>, definitions: Record<string, string>, setup: string[]}} Source */

const DEFINITIONS = {
  createRequire: 'import { createRequire } from "node:module";',
  require: 'const require = createRequire(process.cwd() + "/");',
};
const TAKEN = /^(assert|log|idle|sleep|stack|require|process|deferred|default|\d.*|.*\d|.?)$/;

/** A variable for a package, which is neither a keyword nor one of a script's own. @param {string} specifier */
export function variableFor(specifier) {
  const name = specifier
    .replace(/^@.*?\/|\/.*/g, "")
    .replace(/\W+(.?)/g, (_, c) => c.toUpperCase());
  try {
    new Function(`"use strict"; let ${name}; async () => { let ${name}; }`);
    return isPackage(specifier) && !TAKEN.test(name) ? name : "library";
  } catch {
    return "library";
  }
}

/** The expression that loads a module, and one for each object in it that may have the parts. @param {string} specifier @param {any} namespace @param {string} name */
function loading(specifier, namespace, name) {
  const file = fileOf(specifier);
  const path = buildsOf(specifier).imported === file ? `./${relative(".", file)}` : specifier;
  const isRequired = requireHere.cache[file]?.exports === namespace.default && namespace.default;
  const [own, quoted] = [isRequired ? name : `${name}.default`, JSON.stringify(path)];
  return {
    load: isRequired ? `require(${quoted})` : `await import(require.resolve(${quoted}))`,
    owners: new Map([
      [namespace.default?.default, `${own}.default`],
      [namespace, name],
      [namespace.default, own],
    ]),
  };
}

/** @param {import("./adapter.mjs").Api} api @param {Map<any, string>} owners @param {Record<string, string>} definitions */
function partsOf(api, owners, definitions) {
  const spelt = (/** @type {string} */ name, /** @type {(part: any) => boolean} */ fits) =>
    [...owners].filter(([owner]) => fits(owner?.[name])).map(([, code]) => `${code}.${name}`);
  const shortest = (/** @type {string[]} */ codes) => codes.sort((a, b) => a.length - b.length)[0];
  const method = (/** @type {string} */ name) =>
    shortest(spelt(name, (part) => typeof part === "function"));
  const isGlobal = !api.Promise || api.Promise === globalThis.Promise;
  const Constructor = isGlobal
    ? "Promise"
    : (owners.get(api.Promise) ?? shortest(spelt("Promise", (part) => part === api.Promise)));
  const { exportName, hasGetter } = api.deferred ?? {};
  definitions.deferred = `function deferred(made = {}) {
  made.promise = new ${Constructor}((resolve, reject) => Object.assign(made, { resolve, reject }));
  return made;
}`;
  const names = [...ADAPTER_PARTS, "resolved", "rejected"].filter((name) => api[name]);
  return {
    ...Object.fromEntries(names.map((name) => [name, method(name) ?? name])),
    Promise: Constructor,
    deferred: exportName ? method(exportName) : "deferred",
    promise: hasGetter?.() ? "promise()" : "promise",
  };
}

/**
 * @param {string} specifier @param {any} namespace @param {import("./adapter.mjs").Api} api
 * @param {string[]} hidden what was deleted while it loaded @returns {Source}
 */
export function sourceOfLibrary(specifier, namespace, api, hidden = []) {
  const [name, definitions] = [variableFor(specifier), { ...DEFINITIONS }];
  const { load, owners } = loading(specifier, namespace, name);
  const setup = [...hidden.map((each) => `delete ${each};`), `const ${name} = ${load};`];
  if (hidden.includes("globalThis.Promise") && globalThis.Promise === EnginePromise) {
    setup.push("globalThis.Promise = (async () => {})().constructor;");
  }
  return { parts: partsOf(api, owners, definitions), definitions, setup };
}

/**
 * A built-in adapter's parts are the package's own, or else functions whose source a script takes.
 * @param {string} specifier @param {any} namespace @param {import("./adapter.mjs").Api} api
 * @param {Record<string, any>} adapter @param {string[]} required @returns {Source}
 */
export function sourceOfPackage(specifier, namespace, api, adapter, required) {
  const name = variableFor(specifier);
  const { load, owners } = loading(specifier, namespace, `(${"MODULE"})`);
  const exported = namespace.default?.default ?? namespace.default ?? namespace;
  const code = (owners.get(exported) ?? "").replace(
    "(MODULE)",
    load.startsWith("await") ? `(${load})` : load,
  );
  /** @type {Record<string, string>} */
  const definitions = { ...DEFINITIONS };
  for (const other of required) definitions[other] = `const ${other} = require("${other}");`;
  const parts = partsOf(api, new Map([[exported, name]]), definitions);
  for (const part of ADAPTER_PARTS.filter((each) => adapter[each])) {
    const isOwn = [exported, exported[part]].includes(adapter[part]);
    const variable = part === name ? "run" : part;
    Object.assign(parts, {
      [part]: isOwn ? (adapter[part] === exported ? name : `${name}.${part}`) : variable,
    });
    const indentation = `${adapter[part]}`.match(/\n( *).*$/)?.[1] ?? "";
    if (!isOwn)
      definitions[variable] = `const ${variable} = ${adapter[part]};`
        .replace(/\/\*\*.*?\*\/ /g, "")
        .replaceAll(`\n${indentation}`, "\n");
  }
  return { parts, definitions, setup: [`const ${name} = ${code};`] };
}

/** @param {import("./adapter.mjs").Api} api @returns {Source} */
export function sourceOfEngine(api) {
  const definitions = { ...DEFINITIONS };
  return { parts: partsOf(api, new Map(), definitions), definitions, setup: [] };
}

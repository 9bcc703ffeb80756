// Runs a module anew, with all that it requires and imports.

import nodeModule from "node:module";
import { fileOf, PRELOADED, requireHere, textOf, urlOf } from "./modules.mjs";

/** A hook. An ES module runs once for each URL, so this hands our query on to what it imports. @param {string} specifier @param {any} context @param {Function} next */
function passQueryOn(specifier, context, next) {
  const [query] = context.parentURL?.match(/\?again=\d+$/) ?? [];
  const marked = (/** @type {any} */ found) =>
    query && /^file:[^?]*$/.test(found.url) ? { ...found, url: found.url + query } : found;
  const found = next(specifier, context);
  return found.then ? found.then(marked) : marked(found);
}

/** Whether the engine has such hooks. Node has since 20.6. */
function hookImports() {
  const { register, registerHooks } = /** @type {any} */ (nodeModule);
  const source = `export const resolve = ${passQueryOn}`;
  if (registerHooks) registerHooks({ resolve: passQueryOn });
  else register?.(`data:text/javascript,${encodeURIComponent(source)}`);
  return Boolean(registerHooks ?? register);
}

/** Empties the cache of `require`, and gives the files in it that no other file required. */
function forgetRequired() {
  const files = Object.keys(requireHere.cache).filter((file) => !PRELOADED.includes(file));
  const modules = files.map((file) => requireHere.cache[file]);
  const children = new Set(modules.flatMap((each) => each?.children ?? []));
  for (const file of files) delete requireHere.cache[file];
  return files.filter((_, i) => modules[i]?.loaded && !children.has(modules[i]));
}

/** Kept from one time to the next, as a load that throws leaves some out. @type {Set<string>} */
const roots = new Set();
let reloads = 0;
let hooked = false;

/** Of a module that has run anew. @param {string} specifier */
export const importsCommonJs = (specifier) => roots.size > 0 && !roots.has(fileOf(specifier));

/** @param {string} specifier */
export async function importAgain(specifier) {
  const file = fileOf(specifier);
  const isRequired = file in requireHere.cache;
  for (const root of forgetRequired()) roots.add(root);
  if (isRequired) return { default: requireHere(file) };
  // Left to `import`, a CommonJS module may get an empty copy of one that it exports again.
  for (const root of roots) requireHere(root);
  if (/\b(import|from)\s*["'(]/.test(textOf(specifier))) {
    hooked ||= hookImports();
    if (!hooked) throw new Error("this engine is too old to run a module's imports anew");
  }
  return import(`${urlOf(file)}?again=${++reloads}`);
}

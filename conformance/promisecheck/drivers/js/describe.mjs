// What the driver tells the harness about a target that it has loaded, or failed to.

import { isEnginePromise, Unfit } from "./adapter.mjs";
import { notesOnBuilds } from "./builds.mjs";
import { ENGINE, manifestOf, packageOf } from "./modules.mjs";
import { VALUES } from "./values.mjs";

const DRIVER = new URL(".", import.meta.url).pathname;

/** @param {string} specifier @param {import("./library.mjs").Library} library @param {import("./run.mjs").Layer} layer */
export async function describeTarget(specifier, { api, notes, source }, layer) {
  return {
    language: "javascript",
    runtime: `${ENGINE} ${process.versions[ENGINE.toLowerCase()]}`,
    version: manifestOf(specifier)?.version,
    features: [...featuresOf(api), ...(layer.features?.(api) ?? [])],
    values: VALUES,
    traits: api.traits,
    notes: [...(await notesOnBuilds(specifier)), ...notes],
    source,
  };
}

/** @param {string} specifier @param {any} error */
export function describeFailure(specifier, error) {
  if (error instanceof Unfit) return { error: error.message, hint: error.hint };
  const cause = String(error?.message ?? error).split("\n")[0];
  if (/MODULE_NOT_FOUND/.test(error?.code) && cause.includes(`'${specifier}'`)) {
    return {
      error: `there is no module ${specifier} to be found from ${process.cwd()}`,
      hint: `Run promisecheck in a project that has it, or run: npm install ${packageOf(specifier)}`,
    };
  }
  const place = String(error?.stack).match(/(?<=^|[ (]|file:\/\/)\/[^\n():]+:\d+/)?.[0];
  const where = place && !place.startsWith(DRIVER) ? `, at ${place}` : "";
  return {
    error: `${error?.name ?? "it threw"}: ${cause}${where}`,
    hint: `Make it load in plain ${ENGINE}, or write an adapter file that sets up what it needs.`,
  };
}

/** @param {import("./adapter.mjs").Api} api */
function featuresOf(api) {
  const features = Object.keys(api).filter((name) => api[name] && name !== "traits");
  if (api.Promise) features.push("executor");
  if (api.deferred) {
    const { promise } = api.deferred();
    features.push(...["catch", "finally"].filter((name) => typeof promise?.[name] === "function"));
    if (!isEnginePromise(promise)) features.push("foreign");
  }
  return [...features, "this", "prototypes"];
}

// What the driver tells the harness about a target that it has loaded, or failed to.

import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { isEnginePromise, requireHere } from "./adapter.mjs";
import { VALUES } from "./values.mjs";

const DRIVER = new URL(".", import.meta.url).pathname;

/** @param {string} specifier @param {import("./adapter.mjs").Api} api @param {string[]} notes */
export function describeTarget(specifier, api, notes) {
  return {
    language: "javascript",
    runtime: `Node ${process.versions.node}`,
    version: versionOf(specifier),
    features: featuresOf(api),
    values: VALUES,
    traits: api.traits,
    notes,
  };
}

/** @param {string} specifier @param {any} error */
export function describeFailure(specifier, error) {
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
    hint: "Make it load in plain Node, or write an adapter file that sets up what it needs.",
  };
}

/** @param {import("./adapter.mjs").Api} api */
function featuresOf(api) {
  const features = Object.keys(api).filter((name) => typeof api[name] === "function");
  if (api.Promise) features.push("executor");
  if (api.deferred) {
    const { promise } = api.deferred();
    features.push(...["catch", "finally"].filter((name) => typeof promise?.[name] === "function"));
    if (!isEnginePromise(promise)) features.push("foreign");
  }
  return [...features, "this", "prototypes"];
}

/** @param {string} specifier */
function packageOf(specifier) {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

/** @param {string} specifier */
function versionOf(specifier) {
  if (isAbsolute(specifier) || specifier.startsWith(".")) return null;
  const manifest = (requireHere.resolve.paths(specifier) ?? [])
    .map((folder) => join(folder, packageOf(specifier), "package.json"))
    .find((path) => existsSync(path));
  return manifest ? JSON.parse(new TextDecoder().decode(readFileSync(manifest))).version : null;
}

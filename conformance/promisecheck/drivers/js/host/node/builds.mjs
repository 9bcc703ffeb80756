// A package may have one build for `require` and another for `import`. Both have to load.

import { relative } from "node:path";
import { Worker } from "node:worker_threads";
import { CannotCheck, EnginePromise } from "../../adapter.mjs";
import { urlOf } from "./modules.mjs";

const IMPORT = `
const { parentPort, workerData } = require("node:worker_threads");
import(workerData).then(() => "", String).then((error) => parentPort.postMessage(error));`;

/** In a thread of its own, a build cannot touch the one that is checked. @param {string} file @returns {Promise<string>} */
function errorOnImport(file) {
  const worker = new Worker(IMPORT, { eval: true, workerData: urlOf(file) });
  return new EnginePromise((resolve) => {
    worker.on("message", resolve).on("error", (error) => resolve(String(error)));
    worker.on("exit", (status) => resolve(`it exited with status ${status}`));
  }).finally(() => void worker.terminate());
}

/** Throws if the one for `import` does not load. @param {{required: string, imported: string}} builds */
export async function noteOnBuilds(builds) {
  const required = relative(process.cwd(), builds.required);
  const imported = relative(process.cwd(), builds.imported);
  const error = await errorOnImport(builds.imported);
  if (error) {
    const cause = `its build for import, ${imported}, does not load: ${error.split("\n")[0]}`;
    const hint = `To check only its build for require, name that file: ${required}`;
    throw new CannotCheck(cause, hint);
  }
  const checked = `Of its two builds, this checks the one for require, ${required}.`;
  return `${checked} The one for import loads too; to check it, name its file: ${imported}`;
}

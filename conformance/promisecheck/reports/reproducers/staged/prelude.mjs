// Runs a program, and looks in its trace for the events that the check saw.

import { Worker } from "node:worker_threads";
import { adapt, loadLibrary } from "../../../drivers/js/adapter.mjs";

/** A word is the event, its name, or a condition such as `waited<2` or `value!own`. @param {any} event @param {string} word */
function fits(event, word) {
  const [, key, relation, value] = word.match(/^(\w+)([=!<>])(.*)$/) ?? [];
  if (!key) return word === event.event || word === event.name;
  if ("=!".includes(relation)) return (String(event[key]) === value) === (relation === "=");
  return relation === "<" ? event[key] < Number(value) : event[key] > Number(value);
}

/**
 * @param {any} Stage @param {(parts: any) => Promise<void>} program @param {(stage: any) => Promise<void>} finish
 * @param {{target: string, seconds: number, observed: string[]}} settings
 */
export async function replay(Stage, program, finish, { target, seconds, observed }) {
  const end = `require("fs").writeSync(2, "It hung.\\n"); process.kill(process.pid, "SIGKILL");`;
  new Worker(`setTimeout(() => { ${end} }, ${seconds * 1000})`, { eval: true }).unref();
  const stage = new Stage(adapt(await loadLibrary(target)), true);
  await stage.play(async () => {
    await program({ loop: stage, pool: stage, idle: () => stage.idle() });
    await finish(stage);
  });
  let found = 0;
  for (const event of stage.trace) {
    console.log(JSON.stringify(event));
    if (observed[found]?.split(" ").every((word) => fits(event, word))) found++;
  }
  const recurs = found === observed.length;
  console.log(recurs ? "\nThe failure recurs." : "\nThe failure does not recur.");
  process.exit(Number(recurs));
}

// Runs a program, and looks in its trace for the events that the check saw.

import { begin, conclude } from "../script.mjs";

/** A word is the event, its name, or a condition such as `waited<2` or `value!own`. @param {any} event @param {string} word */
function fits(event, word) {
  const [, key, relation, value] = word.match(/^(\w+)([=!<>])(.*)$/) ?? [];
  if (!key) return word === event.event || word === event.name;
  if ("=!".includes(relation)) return (String(event[key]) === value) === (relation === "=");
  return relation === "<" ? event[key] < Number(value) : event[key] > Number(value);
}

/**
 * @param {(stage: any, idle: () => Promise<void>) => Promise<void>} program @param {any} Stage
 * @param {import("../script.mjs").Settings} settings
 */
export async function reproduce(program, Stage, settings) {
  const stage = new Stage(await begin(settings), true);
  await stage.play(async () => {
    await program(stage, () => stage.idle());
    await stage.finish();
  });
  const unseen = [...settings.observed];
  const lines = [];
  for (const event of stage.trace) {
    lines.push(JSON.stringify(event));
    if (unseen[0]?.split(" ").every((word) => fits(event, word))) unseen.shift();
  }
  conclude(lines, unseen.length === 0);
}

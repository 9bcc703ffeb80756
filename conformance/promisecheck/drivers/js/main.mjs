// The driver's end of the protocol: one JSON line in, one out.

import { VirtualClock } from "./clock.mjs";
import { describeTarget } from "./describe.mjs";
import { Run } from "./run.mjs";

const PROTOCOL = 1;

/** @param {import("./host/interface.mjs").Host} host */
export async function serve(host) {
  const reply = (/** @type {object} */ message) => host.reply(lineFor(message));
  const { layer: name, target, patient } = JSON.parse(host.requests.next().value);
  // A copy, as a module is slow to say what it lacks.
  const layer = { ...(await import(`./steps/${name}.mjs`)) };
  const clock = new VirtualClock(host);
  if (!layer.idle) host.useClock(clock);
  let library;
  try {
    library = await host.load(target);
    reply({ protocol: PROTOCOL, hello: await describeTarget(library, layer, host) });
  } catch (error) {
    const { message, hint } = host.explain(error, target);
    return reply({ protocol: PROTOCOL, error: message, hint });
  }
  Run.listenTo(host, layer);
  // No trace shows a stack, and capturing them would take a fifth of the driver's time.
  Error.stackTraceLimit = 0;
  try {
    for (const line of host.requests) {
      const run = new Run({ api: library.api, layer, host, clock, patient });
      reply({ trace: await run.execute(JSON.parse(line)) });
    }
  } catch (error) {
    reply({ error: String(error) });
  }
}

/** JSON.stringify escapes a surrogate only if it stands alone, and strict parsers refuse that. @param {object} message */
function lineFor(message) {
  const line = JSON.stringify(message);
  if (!line.includes("\\ud")) return line;
  return line.replace(/(\\\\)|\\ud[89a-f]../g, (_, kept) => kept ?? "\ufffd");
}

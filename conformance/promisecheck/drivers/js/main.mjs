// The driver's end of the protocol: one JSON line in, one out.

import { openSync, readSync, writeFileSync } from "node:fs";
import { VirtualClock } from "./clock.mjs";
import { describeFailure, describeTarget } from "./describe.mjs";
import { loadLibrary } from "./library.mjs";
import { Run } from "./run.mjs";

const PROTOCOL = 1;
const exit = process.exit.bind(process);
const requests = readLines(openSync(process.env.PROMISECHECK_REQUESTS ?? "", "r"));
const replies = openSync(process.env.PROMISECHECK_REPLIES ?? "", "w");

/** @param {number} fd */
function* readLines(fd) {
  const buffer = Buffer.alloc(1 << 16);
  const decoder = new TextDecoder();
  let rest = "";
  for (let size = readSync(fd, buffer); size > 0; size = readSync(fd, buffer)) {
    const lines = (rest + decoder.decode(buffer.subarray(0, size), { stream: true })).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}

/** @param {object} message */
function reply(message) {
  // JSON.stringify escapes a surrogate only if it stands alone, and strict parsers refuse that.
  const line = JSON.stringify(message).replace(
    /(\\\\)|\\ud[89a-f]../g,
    (_, kept) => kept ?? "\ufffd",
  );
  writeFileSync(replies, `${line}\n`);
}

async function serve() {
  const greeting = requests.next().value;
  const layer = await import(`./steps/${greeting.layer}.mjs`);
  const { STAGE } = layer; // A layer with a stage runs its programs itself, on real schedulers.
  const clock = STAGE ? undefined : new VirtualClock(greeting.patient);
  let api;
  try {
    const library = await loadLibrary(greeting.target);
    api = library.api;
    reply({ protocol: PROTOCOL, hello: await describeTarget(greeting.target, library, layer) });
  } catch (error) {
    return reply({ protocol: PROTOCOL, ...describeFailure(greeting.target, error) });
  }
  if (!STAGE) Run.watchProcess();
  // No trace shows a stack, and capturing them would take a fifth of the driver's time.
  Error.stackTraceLimit = 0;
  for (const { steps, patience, timeout_ms } of requests) {
    if (clock) clock.timeout = timeout_ms;
    const run = STAGE
      ? new STAGE(api, greeting.patient)
      : new Run(api, layer, /** @type {VirtualClock} */ (clock));
    reply({ trace: await run.execute(steps, patience) });
  }
}

await serve().catch((error) => reply({ protocol: PROTOCOL, error: String(error?.stack) }));
exit(0);

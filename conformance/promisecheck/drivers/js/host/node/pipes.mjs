// The two pipes to the harness.

import { fs } from "./modules.mjs";

const { openSync, readSync, writeFileSync } = fs;
export const requests = readLines(openSync(process.env.PROMISECHECK_REQUESTS ?? "", "r"));
const replies = openSync(process.env.PROMISECHECK_REPLIES ?? "", "w");

/** @param {string} line */
export const reply = (line) => writeFileSync(replies, `${line}\n`);

/** @param {number} fd */
function* readLines(fd) {
  const buffer = Buffer.alloc(1 << 16);
  const decoder = new TextDecoder();
  let rest = "";
  for (let size = readSync(fd, buffer); size > 0; size = readSync(fd, buffer)) {
    const lines = (rest + decoder.decode(buffer.subarray(0, size), { stream: true })).split("\n");
    rest = lines.pop() ?? "";
    yield* lines;
  }
}

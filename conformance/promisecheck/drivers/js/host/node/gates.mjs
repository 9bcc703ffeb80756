// Gates for threads that run no code of ours. The work is to write more to a pipe than it holds:
// its first byte shows that it has started, and it blocks until we read the rest.

import childProcess from "node:child_process";
import fs from "node:fs";
import os from "node:os";

const { O_RDONLY, O_WRONLY, O_NONBLOCK } = fs.constants;
const GATES_AT_A_TIME = 32;
const scratch = Buffer.alloc(1 << 21);

/** How many bytes a call moved, on a pipe that does not block. @param {() => number} call */
function moved(call) {
  try {
    return call();
  } catch (error) {
    if (/** @type {any} */ (error).code === "EAGAIN") return 0;
    throw error;
  }
}

export class Gate {
  /** Empty ones, to use again. @type {Gate[]} */
  static spare = [];

  static stock() {
    const folder = fs.mkdtempSync(`${os.tmpdir()}/promisecheck-`);
    const paths = Array.from({ length: GATES_AT_A_TIME }, (_, index) => `${folder}/${index}`);
    try {
      childProcess.execFileSync("mkfifo", paths);
      Gate.spare.push(...paths.map((path) => new Gate(path)));
    } finally {
      fs.rmSync(folder, { recursive: true });
    }
  }

  static take() {
    if (Gate.spare.length === 0) Gate.stock();
    return /** @type {Gate} */ (Gate.spare.pop());
  }

  /** @param {string} path */
  constructor(path) {
    this.reader = fs.openSync(path, O_RDONLY | O_NONBLOCK);
    this.writer = fs.openSync(path, O_WRONLY);
    const probe = fs.openSync(path, O_WRONLY | O_NONBLOCK);
    this.capacity = fs.writeSync(probe, scratch);
    fs.closeSync(probe);
    this.read();
  }

  /** Bytes that do not fit. @param {number} excess */
  load(excess) {
    return scratch.subarray(0, this.capacity + excess);
  }

  /** @returns {number} */
  read(most = scratch.length) {
    return moved(() => fs.readSync(this.reader, scratch, 0, most, null));
  }

  /** Frees a thread that is blocked here, and any that comes later. */
  tearDown() {
    fs.closeSync(this.reader);
  }
}

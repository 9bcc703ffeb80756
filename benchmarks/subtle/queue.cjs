// The job queue: a ring buffer of triples that one microtask drains.

const SMALL = 16;
const LARGE = 1024;

let capacity = SMALL;
let ring = new Array(3 * capacity);
let head = 0;
let length = 0;
let scheduled = false;

function grow() {
  const bigger = new Array(6 * capacity);
  for (let i = 0; i < 3 * length; i++) bigger[i] = ring[(3 * head + i) % ring.length];
  ring = bigger;
  head = 0;
  capacity *= 2;
}

function enqueue(job, first, second) {
  if (length === capacity) grow();
  const at = 3 * ((head + length++) & (capacity - 1));
  ring[at] = job;
  ring[at + 1] = first;
  ring[at + 2] = second;
  if (!scheduled) queueMicrotask(drain);
  scheduled = true;
}

function drain() {
  while (length > 0) {
    const at = 3 * head;
    const job = ring[at];
    const first = ring[at + 1];
    const second = ring[at + 2];
    ring[at] = ring[at + 1] = ring[at + 2] = undefined;
    head = (head + 1) & (capacity - 1);
    length--;
    job(first, second);
  }
  if (capacity > LARGE) shrink();
  scheduled = false;
}

function shrink() {
  capacity = SMALL;
  ring = new Array(3 * capacity);
  head = 0;
}

module.exports = { enqueue, isIdle: () => !scheduled };

// Correct limiters with an inline slot for the first waiter, a ring for the others, and a fast
// path for a call that finds a free slot.

const DEFAULT_LIMIT = 5;

class Waiters {
  first = undefined;
  ring = new Array(4);
  head = 0;
  inRing = 0;

  get isEmpty() {
    return this.first === undefined && this.inRing === 0;
  }

  push(call) {
    if (this.isEmpty) {
      this.first = call;
      return;
    }
    if (this.inRing === this.ring.length) this.grow();
    this.ring[(this.head + this.inRing++) % this.ring.length] = call;
  }

  shift() {
    let call = this.first;
    this.first = undefined;
    if (call) return call;
    call = this.ring[this.head];
    this.head = (this.head + 1) % this.ring.length;
    if (--this.inRing === 0 && this.ring.length > 8) this.shrink();
    return call;
  }

  grow() {
    const { ring, head } = this;
    this.ring = [...ring.slice(head), ...ring.slice(0, head), ...new Array(ring.length)];
    this.head = 0;
  }

  shrink() {
    this.ring = new Array(4);
    this.head = 0;
  }
}

function limiter(n) {
  const waiters = new Waiters();
  let active = 0;
  let pumping = false;

  function pump() {
    if (pumping) return;
    pumping = true;
    while (active < n && !waiters.isEmpty) run(waiters.shift());
    pumping = false;
  }

  function run({ task, resolve, reject }) {
    active++;
    let promise;
    try {
      promise = task();
    } catch (error) {
      return end(reject, error);
    }
    promise.then(
      (value) => end(resolve, value),
      (reason) => end(reject, reason),
    );
  }

  function end(settle, result) {
    active--;
    settle(result);
    pump();
  }

  return (task) =>
    new Promise((resolve, reject) => {
      const call = { task, resolve, reject };
      if (active < n && waiters.isEmpty) run(call);
      else waiters.push(call);
    });
}

function each(tasks, n, keepsErrors) {
  return new Promise((resolve, reject) => {
    const results = new Array(tasks.length);
    let next = 0;
    let running = 0;
    let filling = false;
    let stopped = false;

    function fill() {
      if (filling) return;
      filling = true;
      while (!stopped && running < n && next < tasks.length) launch(next++);
      filling = false;
      if (running === 0 && next === tasks.length) resolve(results);
    }

    function launch(index) {
      running++;
      try {
        tasks[index]().then(
          (value) => record(index, false, value),
          (reason) => record(index, true, reason),
        );
      } catch (thrown) {
        record(index, true, thrown);
      }
    }

    function record(index, isError, result) {
      running--;
      if (keepsErrors)
        results[index] = isError ? { isError, error: result } : { isError, value: result };
      else if (!isError) results[index] = result;
      else {
        stopped = true;
        reject(result);
      }
      fill();
    }

    fill();
  });
}

const parallel = (tasks, n = DEFAULT_LIMIT) => each(tasks, n, false);
const gather = (tasks, n = DEFAULT_LIMIT) => each(tasks, n, true);

module.exports = { limiter, parallel, gather, traits: { default_limit: 5, unstarted: "dropped" } };

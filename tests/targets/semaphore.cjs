// Correct limiters on a semaphore that hands a freed slot straight to the next in line.

function limiter(n) {
  const waiters = [];
  let free = n;
  return async (task) => {
    if (free > 0) free--;
    else await new Promise((resolve) => waiters.push(resolve));
    try {
      return await task();
    } finally {
      if (waiters.length) waiters.shift()();
      else free++;
    }
  };
}

const parallel = (tasks, n) => Promise.all(tasks.map(limiter(n)));

async function gather(tasks, n) {
  const outcomes = await Promise.allSettled(tasks.map(limiter(n)));
  return outcomes.map(({ status, value, reason }) =>
    status === "fulfilled" ? { isError: false, value } : { isError: true, error: reason },
  );
}

const traits = { unstarted: "started" };

module.exports = { limiter, parallel, gather, traits };

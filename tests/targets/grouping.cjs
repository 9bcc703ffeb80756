// A correct `parallel` that runs every task and then reports all failures, for the tests to break.

async function parallel(tasks, n) {
  const results = [];
  const errors = [];
  let next = 0;
  async function work() {
    while (next < tasks.length) {
      const index = next++;
      try {
        results[index] = await tasks[index]();
      } catch (error) {
        errors.push(error);
      }
    }
  }
  await Promise.all(Array.from({ length: n }, work));
  if (errors.length) throw new AggregateError(errors);
  return results;
}

module.exports = { parallel, traits: { parallel_failure: "group", unstarted: "started" } };

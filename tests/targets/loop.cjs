// A correct loop unlike Node's: one callback a turn, on a clock of its own.

exports.traits = {
  timer_ties: "in-order",
  overdue_timers: "by-deadline",
  infinite_delay: "refused",
};

exports.loop = (onError) => {
  const queue = [];
  let time = 0;

  function turn() {
    const entry = queue.shift();
    if (!entry) return;
    time = entry.due;
    try {
      entry.callback(...entry.args);
    } catch (error) {
      onError(error);
    }
  }

  function later(ms, callback, ...args) {
    if (ms === Infinity) throw new RangeError("the delay must be finite");
    const entry = { due: time + ms, callback, args };
    if (ms > 1000) return () => {}; // The clock must not jump that far while a program runs.
    queue.splice(queue.findLastIndex(({ due }) => due <= entry.due) + 1, 0, entry);
    setImmediate(turn);
    return () => queue.includes(entry) && queue.splice(queue.indexOf(entry), 1);
  }

  return { now: () => time, later, soon: (...call) => later(0, ...call), job: queueMicrotask };
};

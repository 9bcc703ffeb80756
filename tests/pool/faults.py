"""For each rule, an edit of targets/pool.py that this very rule catches."""

_VALUE = "partial(task.on_value, task.work())"
_ERROR = "partial(task.on_error, error)"
_COMPLETE = "self.inbox.put(completion)"
_START = "Thread(target=self.serve, args=[self.backlog.popleft()], daemon=True).start()"
_CANCELLED = 'self.inbox.put(partial(task.on_error, RuntimeError("cancelled")))'

FAULTS = {
    "pool.result-is-delivered": (_VALUE, "partial(task.on_value, task.work() or None)"),
    "pool.error-is-delivered": (_ERROR, "partial(task.on_error, RuntimeError(error))"),
    "pool.exactly-once": (_COMPLETE, f"{_COMPLETE}; self.backlog and {_COMPLETE}"),
    "pool.work-off-loop": (_START, "self.serve(self.backlog.popleft())"),
    "pool.completes-on-loop": (_COMPLETE, "Thread(target=completion).start()"),
    "pool.bound-is-reached": ("= size, deque()", "= min(size, 3), deque()"),
    "pool.never-exceeded": ("= size, deque()", "= size + 1, deque()"),
    "pool.starts-in-order": ("self.backlog.popleft()", "self.backlog.pop()"),
    "pool.loop-stays-live": (_START, f"(t := {_START.replace('.start()', ').start(); t.join()')}"),
    "pool.returned-error-is-a-result": (
        _VALUE,
        "partial(task.on_error if isinstance(v := task.work(), Exception) else task.on_value, v)",
    ),
    "pool.falsy-error-is-delivered": (_ERROR, f"{_ERROR} if error else partial(task.on_value, 0)"),
    "pool.stop-iteration-is-delivered": (
        _ERROR,
        f"partial(task.on_value, 0) if isinstance(error, StopIteration) else {_ERROR}",
    ),
    "pool.base-exception-is-delivered": ("except BaseException", "except Exception"),
    "pool.callback-error-is-isolated": ("continue", "self.free -= 1"),
    "pool.shutdown-loses-nothing": ('"""It has no idle threads to end."""', "self.backlog.clear()"),
    "pool.cancelled-task-completes": (_CANCELLED, "pass"),
    "pool.cancel-spares-others": (_CANCELLED, f"{_CANCELLED}; self.free -= 1"),
}

JAVASCRIPT_FAULTS = {
    "pool.never-exceeded": ("let free = size", "let free = size + 1"),
    "pool.bound-is-reached": ("let free = size", "let free = size - 1"),
    "pool.starts-in-order": ("backlog.shift()", "backlog.pop()"),
    "pool.error-is-delivered": ("callback(error, count)", "callback(null, count)"),
    "pool.result-is-delivered": ("callback(error, count)", "callback(error, 0)"),
}

"""For a queue that has the methods of asyncio's."""

from typing import Any


def put(queue: Any, item: object) -> Any:
    return queue.put(item)


def get(queue: Any) -> Any:
    return queue.get()


def put_nowait(queue: Any, item: object) -> None:
    queue.put_nowait(item)


def get_nowait(queue: Any) -> Any:
    return queue.get_nowait()

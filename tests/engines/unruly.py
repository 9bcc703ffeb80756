"""A driver that misbehaves as its arguments say: unruly.py HELLO REPLY.

Each is a line to send, or the name of one of the misdeeds.
"""

import os
import signal
import sys
from pathlib import Path

MISDEEDS = {
    "exit": lambda: sys.exit("out of cheese"),
    "silence": signal.pause,
    "flood": lambda: "x" * 17 * 2**20,
    "nest": lambda: '{"protocol": 1, "extra": ' + "[" * 200_000,
}

hello, reply = sys.argv[1:]
with (
    Path(os.environ["PROMISECHECK_REQUESTS"]).open() as requests,
    Path(os.environ["PROMISECHECK_REPLIES"]).open("w") as replies,
):
    for number, _ in enumerate(requests):
        line = reply if number else hello
        print(MISDEEDS[line]() if line in MISDEEDS else line, file=replies, flush=True)

"""The two pipes to the harness."""

import os
from pathlib import Path

requests = Path(os.environ["PROMISECHECK_REQUESTS"]).open(encoding="utf-8")  # noqa: SIM115
_replies = Path(os.environ["PROMISECHECK_REPLIES"]).open("w", encoding="utf-8")  # noqa: SIM115


def reply(line: str) -> None:
    print(line, file=_replies, flush=True)

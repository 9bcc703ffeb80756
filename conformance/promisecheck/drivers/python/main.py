"""The driver's end of the protocol: one JSON line in, one out."""

import json
import os
from importlib import import_module
from pathlib import Path

from .adapter import load_adapter
from .describe import describe_failure, describe_target
from .run import Run

PROTOCOL = 1


def serve() -> None:
    with (
        Path(os.environ["PROMISECHECK_REQUESTS"]).open(encoding="utf-8") as requests,
        Path(os.environ["PROMISECHECK_REPLIES"]).open("w", encoding="utf-8") as replies,
    ):

        def reply(**message: object) -> None:
            print(json.dumps(message), file=replies, flush=True)

        greeting = json.loads(next(requests))
        layer = import_module(f".{greeting['layer']}", __package__)
        try:
            api = load_adapter(greeting["target"])
            reply(protocol=PROTOCOL, hello=describe_target(api, layer))
        except Exception as error:
            reply(protocol=PROTOCOL, **describe_failure(error))
            return
        staged = hasattr(layer, "STAGE")  # It runs its programs itself, on real schedulers.
        for request in requests:
            run = layer.STAGE(api, greeting["patient"]) if staged else Run(api, layer)
            reply(trace=run.execute(json.loads(request)["steps"]))

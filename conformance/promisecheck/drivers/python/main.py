"""The driver's end of the protocol: one JSON line in, one out."""

import gc
import json
import os
import sys
from importlib import import_module
from pathlib import Path

from .adapter import exports_of, load_module
from .describe import describe_failure, describe_target
from .run import Run
from .vetting import FUNCTIONS, vet

PROTOCOL = 1


def serve() -> None:
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]  # We may be killed.
    with (
        Path(os.environ["PROMISECHECK_REQUESTS"]).open(encoding="utf-8") as requests,
        Path(os.environ["PROMISECHECK_REPLIES"]).open("w", encoding="utf-8") as replies,
    ):

        def reply(**message: object) -> None:
            print(json.dumps(message), file=replies, flush=True)

        greeting = json.loads(next(requests))
        layer = import_module(f".steps.{greeting['layer']}", __package__)
        sys.path.insert(0, "")  # Only now, so that no file there stands in for one that we need.
        try:
            module = load_module(greeting["target"])
            api = exports_of(module)
            notes = vet(module, api)
            parts = {name: name for name in FUNCTIONS if getattr(module, name, None)}
            more = {"notes": notes, "source": {"parts": parts}}
            reply(protocol=PROTOCOL, hello=describe_target(api, layer) | more)
        except BaseException as error:
            reply(protocol=PROTOCOL, **describe_failure(error, greeting["target"]))
            return
        gc.freeze()  # Or each full collection would go through every module again.
        staged = hasattr(layer, "STAGE")  # It runs its programs itself, on real schedulers.
        for request in requests:
            run = layer.STAGE(api, greeting["patient"]) if staged else Run(api, layer)
            reply(trace=run.execute(**json.loads(request)))

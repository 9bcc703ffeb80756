"""Puts a script on the stage of the loop layer."""

from functools import partial

from promisecheck.drivers.python.loop import LoopStage
from promisecheck.reports.reproducers.staged.prelude import replay

reproduce = partial(replay, LoopStage)
finish = LoopStage.finish

"""Puts a script on the stage of the pool layer."""

from functools import partial

from promisecheck.drivers.python.pool import PoolStage
from promisecheck.reports.reproducers.staged.prelude import replay

reproduce = partial(replay, PoolStage)
finish = PoolStage.finish

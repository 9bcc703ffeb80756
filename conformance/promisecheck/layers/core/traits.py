"""The traits that several layers heed."""

from promisecheck.model.traits import Trait

START_ORDER = Trait("start_order", "submission", "by-turn")

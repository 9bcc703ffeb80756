"""How much of each thing one program gets, so that programs differ in kind."""

from promisecheck.layers.core.choices import Choices
from promisecheck.layers.promise.leeway import Leeway


class Mix:
    """Each is a chance, in percent."""

    def __init__(self, choices: Choices, may: Leeway) -> None:
        pick = choices.pick
        self.adopting = pick((0, 25, 45, 70))
        self.thenable_share = pick((0, 30, 60, 100))
        self.misbehaving = pick((0, 30, 70))
        self.failing = pick((0, 15, 30, 50, 50, 80, 100))
        self.nesting = pick((0, 20, 50))
        self.neglecting = pick((0, 0, 10, 35))
        self.focusing = pick((0, 30, 70))
        """Of picking the name that was picked last."""
        self.cancelling = pick((0, 0, 15, 40)) if may.cancel else 0
        follows = may.adopt_by_hand and not self.cancelling
        self.following = pick((0, 0, 0, 15, 50)) if follows else 0

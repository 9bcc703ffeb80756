"""The types of `promisecheck.adapter`, also in an interpreter that does not have that."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from promisecheck.adapter import *
else:

    def __getattr__(name):
        return Any

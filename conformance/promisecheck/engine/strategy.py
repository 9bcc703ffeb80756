"""The Hypothesis phase of a search."""

from collections.abc import Callable
from contextlib import suppress
from random import Random

from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample

from promisecheck.model.layer import CHUNK_BYTES, MAX_CHUNKS, Decoder
from promisecheck.model.program import Program


def programs(decoder: Decoder) -> st.SearchStrategy[Program]:
    """One chunk for each move, so that Hypothesis can drop a move without disturbing the rest."""
    chunk = st.binary(min_size=CHUNK_BYTES, max_size=CHUNK_BYTES)
    return st.lists(chunk, min_size=3, max_size=MAX_CHUNKS).map(decoder)


def explore(decoder: Decoder, fails: Callable[[Program], bool], count: int, random: Random) -> None:
    """Call `fails` on up to `count` programs, and then on ever smaller ones if one does."""
    # Every setting that matters is spelt out, as Hypothesis changes its defaults under CI.
    explicit = settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
        print_blob=False,
    )
    with suppress(NoSuchExample, Flaky):
        find(programs(decoder), fails, settings=explicit, random=random)

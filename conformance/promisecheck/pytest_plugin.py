"""The options of the pytest plugin. Nothing else of ours is imported unless one is used."""

import pytest

SETTINGS = {
    "profile": "aplus, standard or exact",
    "seed": "a whole number, or random",
    "programs": "random programs for each layer",
    "seconds": "run random programs for this long instead",
    "baseline": "put up with the failures in this file",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("promisecheck", "conformance of promises and async runtimes")
    group.addoption(
        "--promisecheck",
        action="append",
        metavar="TARGET",
        help="add a test for each rule on this target",
    )
    for name, purpose in SETTINGS.items():
        group.addoption(f"--promisecheck-{name}", metavar=name.upper(), help=purpose)
    group.addoption(
        "--promisecheck-seeds",
        type=int,
        metavar="N",
        help="a deep run: a test for each of N seeds in place of one for each rule",
    )
    group.addoption("--promisecheck-json", metavar="FILE", help="write a deep run's merged report")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("promisecheck"):
        from promisecheck.testing import CommandLineTests

        config.pluginmanager.register(CommandLineTests(config))

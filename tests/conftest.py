import pytest

from promisecheck.engine.check import cores


def pytest_xdist_auto_num_workers():
    """Some tests wait for a target that hangs, and would leave a core idle."""
    return cores() + 1


@pytest.fixture(autouse=True)
def quick_node(request, monkeypatch):
    """Extra certificates double the cost of starting Node, and only a download needs them."""
    if not request.node.get_closest_marker("releases"):
        monkeypatch.delenv("NODE_EXTRA_CA_CERTS", raising=False)

from promisecheck.engine.check import cores


def pytest_xdist_auto_num_workers():
    """Some tests wait for a target that hangs, and would leave a core idle."""
    return cores() + 1

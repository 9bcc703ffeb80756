"""The two exports of the reference's adapter for tasks that are more than another name."""

import pytest

from promisecheck.targets.adapters import reference_tasks as adapter


def test_until_idle_waits_for_all_that_can_go_on_while_time_stands_still():
    log = []

    async def busy():
        for _ in range(50):
            await adapter.checkpoint()
            await adapter.sleep(0)
        log.append("blocked")
        await adapter.sleep(0.5)
        log.append("awake")
        await adapter.new_event().wait()

    async def main():
        await adapter.until_idle()
        adapter.start_task(busy)
        await adapter.until_idle()
        assert (log, adapter.now()) == (["blocked"], 0)
        await adapter.sleep(0.5)
        await adapter.until_idle()
        return log, adapter.now()

    assert adapter.run_main(main) == (["blocked", "awake"], 0.5)


@pytest.mark.parametrize("error_type", [OSError, SystemExit, adapter.cancelled_error])
def test_run_main_raises_only_what_main_raised(throw, error_type):
    async def main():
        adapter.start_task(lambda: throw(ValueError()))
        await adapter.until_idle()
        raise error_type

    with pytest.raises(error_type):
        adapter.run_main(main)

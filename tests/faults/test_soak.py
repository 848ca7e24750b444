"""The soak, short. `make soak` runs the long one."""

import pytest

from benchmarks.soak.run import Plan, Soak


@pytest.mark.slow
@pytest.mark.timeout(600)
async def test_nothing_is_lost_or_done_twice_among_kills_and_faults(
    world, database_url, runner_image
):
    world.configure(database_url=database_url)
    figures, wrong = await Soak(world, runner_image, Plan(seed=1, events=150, kills=5)).run()
    assert not wrong
    assert all(figures[name] for name in ("chat messages", "reviews", "fixes", "broken requests"))

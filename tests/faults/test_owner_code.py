"""The code that makes the first owner is good only while it is fresh and private."""

import os
import time

from gugabobo.ops import owner_code


async def test_a_code_that_is_old_forwarded_or_said_in_a_group_makes_no_owner(world):
    await world.start(owner_telegram_ids=None, owner_qq_ids=None, language="en")
    me, group = world.qq.person(301), world.qq.group(900)

    code, then = owner_code.issue(world.settings), time.time() - owner_code.HOURS * 3600 - 1
    os.utime(world.settings.data_dir / "owner-code", (then, then))
    assert "my owner" not in await me.asks(code)

    for person, how in (
        (me, {"group": group, "mention": True}),
        (world.telegram.person(302), {"forwarded": True}),
    ):
        code = owner_code.issue(world.settings)
        assert "my owner" not in await person.asks(code, **how)
        assert "my owner" not in await person.asks(code)
    assert "my owner" in await me.asks(owner_code.issue(world.settings))

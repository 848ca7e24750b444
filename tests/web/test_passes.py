"""When sign-in links and sessions stop working."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from gugabobo.config.environment import parse
from gugabobo.people.roles import ADMINISTRATOR
from gugabobo.people.sessions import passes
from gugabobo.people.sessions.tables import Pass

ENV = {"GUGABOBO_ADMIN_TOKEN": "the-first-admin-token", "GUGABOBO_OWNER_QQ_IDS": "20001"}
SETTINGS = parse(ENV)


def link(tx):
    secret = passes.make_link(tx, SETTINGS, "qq", "20001")
    return lambda settings: passes.redeem_link(tx, settings, secret)


def session(tx):
    secret = passes.open_session(tx, SETTINGS, ADMINISTRATOR)
    return lambda settings: passes.holder(tx, settings, secret)


@pytest.mark.parametrize(
    ("issue", "lasts"), [(link, timedelta(minutes=10)), (session, timedelta(days=7))]
)
@pytest.mark.parametrize("seconds_left", [30, -30])
def test_a_pass_lasts_its_time_and_no_longer(db, issue, lasts, seconds_left):
    with db.transaction() as tx:
        use = issue(tx)
        tx.scalars(select(Pass)).one().expires_at -= lasts - timedelta(seconds=seconds_left)
        assert bool(use(SETTINGS)) == (seconds_left > 0)


@pytest.mark.parametrize("issue", [link, session])
def test_a_new_admin_token_ends_every_pass(db, issue):
    with db.transaction() as tx:
        use = issue(tx)
        assert not use(parse(ENV | {"GUGABOBO_ADMIN_TOKEN": "the-second-admin-token"}))
        assert use(SETTINGS)

from datetime import datetime, timedelta

import pytest

from gugabobo.chat.commands import COMMANDS
from gugabobo.chat.reminders import zones
from gugabobo.messaging import Outbound
from gugabobo_telegram.rendering import render


def command_for(text):
    return next((c.run, found) for c in COMMANDS if (found := c.phrase.match(text)) is not None)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [("同意合併", "同意合并"), ("確認發送 #3", "确认发送 #3"), ("綁定帳號", "绑定账号")],
)
def test_traditional_characters_give_the_same_command(typed, plain):
    assert command_for(typed) == command_for(plain)


def test_what_follows_a_command_is_kept_as_typed():
    assert "確認時區" in command_for("記住：確認時區")[1].values()


@pytest.mark.parametrize(
    ("name", "hours"), [("UTC+8", 8), ("gmt-5", -5), ("北京", 8), ("Tokyo", 9), ("首尔", 9)]
)
def test_a_zone_can_be_named_as_people_name_it(name, hours):
    assert zones.named(name).utcoffset(datetime.now(zones.named("UTC"))) == timedelta(hours=hours)


@pytest.mark.parametrize(("name", "hours"), [("EST", -4), ("mst", -6), ("UTC+08:00", 8)])
def test_a_zone_has_the_summer_time_that_its_people_keep(name, hours):
    assert zones.named(name).utcoffset(datetime(2027, 7, 1)) == timedelta(hours=hours)  # noqa: DTZ001


def test_a_product_in_chinese_keeps_its_signs():
    assert render(Outbound(text="体积是长*宽*高", markdown=True))[0]["text"] == "体积是长*宽*高"

import re

import pytest

from gugabobo.chat.commands import memory, remembering
from gugabobo.chat.memory import traits
from scripts.reference import ROOT


def understood(text):
    for command in (*remembering.COMMANDS, *memory.COMMANDS):
        if (groups := command.phrase.match(text)) is not None:
            return command.run.__name__, groups
    return None


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("记住我喜欢蓝色", "我喜欢蓝色"),
        ("请记住：我喜欢蓝色", "我喜欢蓝色"),
        ("你要记住，我住在３楼", "我住在３楼"),
        ("帮我记住　周五交房租", "周五交房租"),
        ("请帮我记住一下两行\n都要", "两行\n都要"),
        ("remember I like C++", "I like C++"),
        ("ＲＥＭＥＭＢＥＲ：Tea, no sugar", "Tea, no sugar"),
        ("Please remember that my cat is Tom", "my cat is Tom"),
        ("remember我喜欢猫", "我喜欢猫"),
        ("记住我的生日是5月8日，好吗？", "我的生日是5月8日"),
        ("Remember I am vegan, OK?", "I am vegan"),
        ("记住了解客户很重要", "了解客户很重要"),
        ("remember this: blue", "blue"),
        ("remember the milk", "the milk"),
        ("Remember Thomas likes tea", "Thomas likes tea"),
        ("remember this is my seat", "this is my seat"),
        ("记住一楼有猫", "一楼有猫"),
        ("记住啊！我不吃香菜", "我不吃香菜"),
        ("记住：没有我的同意不许发消息", "没有我的同意不许发消息"),
        ("记住啊，哈利是我的狗", "哈利是我的狗"),
        ("记住一下班长叫小王", "班长叫小王"),
        ("记住一下课程表在群文件里", "课程表在群文件里"),
        ("记住一下雨要收衣服", "一下雨要收衣服"),
        ("记住一下午饭不要香菜", "午饭不要香菜"),
        ("帮我记一下雨伞在门口", "雨伞在门口"),
        ("记住一下班就给妈打电话", "一下班就给妈打电话"),
        ("/remember when in doubt, ask?", "when in doubt, ask?"),
    ],
)
def test_each_way_of_asking_to_remember(text, content):
    assert understood(text) == ("remember", {"content": content})


@pytest.mark.parametrize(
    "text",
    [
        *("remember when we met?", "remember when we met", "Remember me", "remember my name？"),
        *("remember", "remember that", "remembering is hard", "I remember that day"),
        *(
            "记住",
            "记住！",
            "记住了",
            "记住了吗？",
            "记住我的名字吗",
            "记住我说的了没有",
            "你记住什么了",
        ),
        *("忘掉他吧", "忘掉2020", "忘记 2 次了", "删除记忆 怎么用？", "删除记忆很难", "删除 2"),
        *("帮我记一下吧", "帮我记下周五的事", "帮我记一下明天提醒我", "记一下笔记", "别忘了我"),
        *("記住我的名字嗎", "記住沒有", "記住什麼", "全局记住了", "全局记住我的名字了吗？"),
        *("记住啦", "记住啦，谢谢", "记住没？", "记住没有啊", "记住没有，笨蛋", "记住了，好的"),
        *("记住啦，晚安", "记住啦哈哈", "记住哦亲", "记住没记住", "记住没有呀宝贝", "记住哦"),
        *("全局记住没有", "全局记住哦亲", "记住没啦", "记住没有笨蛋", "记住没事了", "记住吧，晚安"),
        *("记住什么都没用", "记住没事吧", "记住没有我说的话", "记住哦，晚安", "记住啊", "记住呀！"),
        *("全局记住什么了", "全局记住没有啊", "全局记住啦，谢谢"),
        *("建议我吃什么", "forget it", "/newer", "/forgetful", "new"),
    ],
)
def test_ordinary_talk_is_no_command(text):
    assert understood(text) is None


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("／Forget　＃１２。", ("forget", {"number": "１２"})),
        ("/forget ALL!", ("forget", {"everything": "ALL"})),
        ("/forget 蓝色。", ("forget", {"words": "蓝色"})),
        ("麻煩記住我怕貓", ("remember", {"content": "我怕貓"})),
        (
            "全局记住周五开会，好吗？",
            ("remember", {"everywhere": "全局记住", "content": "周五开会"}),
        ),
        (
            "/remember globally a?",
            ("remember", {"everywhere": "/remember globally", "content": "a?"}),
        ),
        ("/remember globally", ("remember", {})),
        (
            "Please remember globally tea",
            ("remember", {"everywhere": "Please remember globally", "content": "tea"}),
        ),
        ("/forget", ("forget", {})),
        ("/memories 猫", ("show", {"words": "猫"})),
        ("/NEW.", ("start_afresh", {})),
    ],
)
def test_commands_as_people_type_them(text, meant):
    assert understood(text) == meant


@pytest.mark.parametrize("date", ["2023-05-08", "5月8号", "8th of May", "May 8", "５月８日"])
def test_a_date_is_understood_however_it_is_written(date):
    assert {"#5/", "#5/8"} <= set(traits.of_dates_in(f"what happened on {date}"))


def test_may_is_not_always_a_month():
    assert traits.of_dates_in("May I ask what we may do") == []


def test_a_colon_keeps_a_global_memory_of_few_words():
    assert understood("全局记住：没有")[1]["content"] == "没有"


def test_no_pattern_has_a_possessive_group():
    """Python 3.11.2, which Debian 12 has, matches them wrongly. Use an atomic group."""
    sources = [*ROOT.glob("gugabobo/**/*.py"), *ROOT.glob("adapters/**/*.py")]
    assert not [path for path in sources if re.search(r"\)[?*+]\+", path.read_text("utf-8"))]


@pytest.mark.parametrize("opening", ["全局记住", "全局记住吧，", "全局记住一下"])
@pytest.mark.parametrize("content", ["没有授权不许合并", "什么话都别外传", "周五开会"])
def test_whatever_follows_a_global_request_is_kept(opening, content):
    assert understood(opening + content)[1]["content"] == content

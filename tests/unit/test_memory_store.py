import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from gugabobo.chat.memory import (
    archive,
    context,
    history,
    index,
    memories,
    search,
    secrets,
    summaries,
)
from gugabobo.chat.memory.merge import merge
from gugabobo.config.environment import parse
from gugabobo.errors import Forbidden, NotFound
from gugabobo.people import Actor, Role
from gugabobo.people.roles import OPERATOR
from tests.needs import need_outside_data

SETTINGS = parse({})
NEW_YEAR = datetime(2025, 1, 1, tzinfo=UTC)


def bring_in(tx, conversation, texts, start=NEW_YEAR):
    lines = [
        {
            "conversation_id": conversation,
            "role": ("user", "assistant")[number % 2],
            "content": text,
            "created_at": (start + timedelta(minutes=number // 2)).isoformat(),
        }
        for number, text in enumerate(texts)
    ]
    parsed = archive.parse(SETTINGS, [json.dumps(line).encode() for line in lines])
    return archive.store(tx, SETTINGS, OPERATOR, parsed)


def talk(tx, settings, conversation, question, answer="ok"):
    turn = [
        history.Said(role, "qq", "1", "", text, [{"role": role, "content": text}])
        for role, text in (("user", question), ("assistant", answer))
    ]
    history.append(tx, settings, conversation, turn)


def found(tx, conversation, text):
    return [hit["content"] for hit in search.messages(tx, conversation, text, 10)]


def test_a_date_in_a_search_is_the_local_one(db):
    with db.transaction() as tx:
        for day, food in ((8, "包子"), (9, "油条"), (10, "豆浆")):
            tx.now = datetime(2025, 5, day, 7, tzinfo=SETTINGS.timezone).astimezone(UTC)
            talk(tx, SETTINGS, "qq:group:1", f"早饭吃了{food}")
        assert found(tx, "qq:group:1", "5月9日的早饭")[0] == "早饭吃了油条"


def test_a_name_leads_to_whom_it_means_and_never_to_a_later_stranger(db):
    with db.transaction() as tx:
        bring_in(tx, "person:3:direct", ["private"])
        for number, name in enumerate(("qq:7", "QQ：User：７", " qq:user:7")):
            bring_in(tx, name, [f"mine {number}"])
        bring_in(tx, "QQ:Group:9", ["picnic"])
        assert len(found(tx, "qq:user:7", "mine")) == 3
        assert found(tx, "qq:group:9", "picnic") == ["picnic"]
        assert found(tx, "person:3:direct", "private") == ["private"]
        for stranger in range(20, 25):
            bring_in(tx, f"qq:user:{stranger}", ["hello"])
            assert not found(tx, f"qq:user:{stranger}", "private")


def test_search_finds_words_in_both_languages_indexed_or_not(db):
    facts = [
        "我每天都喝咖啡",
        "晚饭吃咖喱",
        "家里有只猫",
        "We bought two Bicycles",
        "Café ＷｉＦｉ很慢",
    ]
    with db.transaction() as tx:
        bring_in(tx, "long", [*facts, *["nothing much"] * 50])
        bring_in(tx, "short", facts)
        bring_in(tx, "other", ["别人的咖啡"])
        for conversation in ("long", "short"):
            assert found(tx, conversation, "咖啡") == [facts[0], facts[1]]
            assert found(tx, conversation, "猫") == [facts[2]]
            assert found(tx, conversation, "did I buy a bicycle?")[0] == facts[3]
            assert found(tx, conversation, "cafe wifi")[0] == facts[4]
            for odd in ("", "the", '"a" OR * NEAR(', "%_'\\\0", "\ud800", "zebra " * 9000):
                assert found(tx, conversation, odd) == []
        assert found(tx, "unknown", "咖啡") == memories.known_in(tx, "a\0") == []


def test_an_answer_is_found_by_the_words_of_its_question(db):
    with db.transaction() as tx:
        filler = ["nothing much"] * 20
        bring_in(tx, "a", [*filler, "What is your dog called?", "Biscuit!", *filler])
        assert "Biscuit!" in found(tx, "a", "what is the dog called")[:2]


def test_locomo_evidence_is_among_the_best_ten(db):
    from benchmarks.memory import locomo, recalls

    need_outside_data("locomo-5.json.gz")
    shares = [share for share, _ in recalls(db, next(locomo()))]
    assert sum(shares) / len(shares) >= 0.8


def test_merging_keeps_everything_in_order_of_time(db):
    old, new = "telegram:group:-5", "telegram:group:-1005"
    with db.transaction() as tx:
        bring_in(tx, old, [f"apple{n}" for n in range(40)])
        bring_in(tx, new, [f"pear{n}" for n in range(40)], NEW_YEAR + timedelta(seconds=1))
        bring_in(tx, f"{old}5", ["a neighbour's"])
        for name in (old, new):
            summaries.put(tx, SETTINGS, OPERATOR, name, f"about {name}.")
        memories.add(tx, SETTINGS, OPERATOR, old, "likes figs")
        merge(tx, old, new)
        merge(tx, old, new)
    with db.transaction() as tx:
        first = [message["content"] for message in history.recent(tx, new, 100)][:-6:-1]
        assert first == ["apple0", "apple1", "pear0", "pear1", "apple2"]
        assert found(tx, new, "apple33") + found(tx, new, "pear33") == ["apple33", "pear33"]
        assert summaries.get(tx, new)["summary"] == f"about {new}.\n\nabout {old}."
        assert [one.subject for one in memories.recent(tx, None)] == [new]
        left = {conversation["id"] for conversation in history.conversations(tx, 10)}
        assert left == {new, f"{old}5"}


def test_a_kept_window_and_the_index_stay_true_whatever_happens(db, monkeypatch):
    monkeypatch.setattr(index, "BLOCK", 16)
    monkeypatch.setattr(index, "BATCH", 5)
    limits = {"GUGABOBO_LLM_HISTORY_TOKEN_BUDGET": "200", "GUGABOBO_LLM_CONTEXT_MESSAGES": "12"}
    settings, dice, kept = parse(limits), random.Random(7), context.Windows()
    monkeypatch.setattr(index, "MOST_AT_ONCE", 30)
    home = {}
    for step in range(150):
        here, there = dice.sample("abc", 2)
        word, luck = f"word{step}", dice.random()
        if step % 40 == 20:
            index.clear_backlog(db)
        with db.transaction() as tx:
            if luck < 0.06:
                merge(tx, there, here)
                home = {said: here if at == there else at for said, at in home.items()}
            elif luck < 0.09:
                history.start_afresh(tx, OPERATOR, here)
                assert context.load(tx, settings, kept, here, " ".join(home)).recalled == ""
            elif luck < 0.11 and here in home.values():
                history.clear(tx, OPERATOR, here)
                home = {said: at for said, at in home.items() if at != here}
            elif luck < 0.2:
                bring_in(tx, here, [word, "ok"], NEW_YEAR + timedelta(hours=dice.randrange(9999)))
                home[word] = here
            else:
                talk(tx, settings, here, word, "ok " * dice.choice([1, 1, 1, 60, 900]))
                home[word] = here
            shown = context.load(tx, settings, kept, here, "").history
            assert shown == context.load(tx, settings, context.Windows(), here, "").history
            assert [part["role"] for part in shown] == ["user", "assistant"] * (len(shown) // 2)
            assert len(shown) <= 12
            assert sum(len(part["content"]) for part in shown) <= 200 * 4
            assert luck < 0.2 or shown[-2]["content"] == word
    assert len(home) > 20
    with db.transaction() as tx:
        for word, at in home.items():
            assert {name: found(tx, name, word) for name in "abc"} == {
                name: [word] * (name == at) for name in "abc"
            }


def test_the_window_gives_way_in_steps(db):
    settings, kept = parse({"GUGABOBO_LLM_CONTEXT_MESSAGES": "20"}), context.Windows()
    before, steps = [], 0
    with db.transaction() as tx:
        for number in range(30):
            talk(tx, settings, "a", f"question {number}")
            now = context.load(tx, settings, kept, "a", "").history
            before, steps = now, steps + (now[: len(before)] != before)
    assert steps == 4


def test_importing_twice_adds_nothing_but_true_repeats_are_kept(db):
    with db.transaction() as tx:
        assert bring_in(tx, "a", ["ha", "ha", "ha"]) == 3
        assert bring_in(tx, "a", ["ha", "ha", "ha", "new"]) == 1
        undated = archive.parse(
            SETTINGS, [b'{"conversation_id":"b","role":"user","content":"x"}'] * 2
        )
        assert [archive.store(tx, SETTINGS, OPERATOR, undated) for _ in range(2)] == [2, 0]


@pytest.mark.parametrize(
    "secret",
    [
        "sk-" + "a1" * 20,
        "key [redacted]",
        "我的密码是 hunter22",
        "my Password is: swordfish",
        "token=ab12cd34",
        *("我的银行卡密码 886622", "密码123456", "我家WiFi密碼，hello888", "我的密码就是abc123"),
        *("我的密码改成了abc123", "my password hunter22", "the password is now swordfish"),
        *("my password for gmail is hunter22", "my password's hunter22"),
    ],
)
def test_a_secret_is_not_a_memory(secret):
    assert secrets.are_in(SETTINGS, secret)


@pytest.mark.parametrize(
    "words",
    [
        "密码每90天换一次",
        "密码学在B201上课",
        "I use 1Password",
        "my password manager is pass",
        "我用 1Password，2019 年就开始了",
        "公司密码2025年起每季度换一次",
        "I changed my password 2026-03-01",
    ],
)
def test_talk_of_passwords_is_no_secret(words):
    assert not secrets.are_in(SETTINGS, words)


def test_who_may_keep_and_forget(db):
    user, trusted = (Actor("qq", "1", role) for role in (Role.USER, Role.TRUSTED))
    with db.transaction() as tx:
        everyones = memories.add(tx, SETTINGS, OPERATOR, "Global", "the password is in the vault")
        theirs = memories.add(tx, SETTINGS, trusted, "b", "密码是每月一换的")
        memories.edit(tx, SETTINGS, OPERATOR, theirs.id, importance=9)
        again = memories.add(tx, SETTINGS, trusted, "b", theirs.content)
        assert (again.id, again.importance) == (theirs.id, 9)
        assert memories.search(tx, "b", "vault", 1) == [everyones]
        assert memories.search(tx, "b", "vault", 1, own_only=True) == []
        for actor, subject in ((user, "a"), (trusted, "global")):
            with pytest.raises(Forbidden):
                memories.add(tx, SETTINGS, actor, subject, "x")
        with pytest.raises(Forbidden):
            memories.remove(tx, trusted, everyones.id, within="a")
        with pytest.raises(NotFound):
            memories.remove(tx, OPERATOR, theirs.id, within="a")
        memories.remove(tx, user, theirs.id, within="b")
        assert memories.add(tx, SETTINGS, trusted, "b", "next").id > theirs.id


def test_a_turn_with_endless_reasoning_leaves_room_for_those_before_it(db):
    answer = {"role": "assistant", "content": "ans", "reasoning_content": "想" * 25_000}
    turn = [
        history.Said("user", "qq", "1", "", "q", [{"role": "user", "content": "q"}]),
        history.Said("assistant", "qq", "", "", "ans", [answer]),
    ]
    with db.transaction() as tx:
        talk(tx, SETTINGS, "a", "my name is Lin")
        history.append(tx, SETTINGS, "a", turn)
        tx.flush()
        replayed = context.load(tx, SETTINGS, context.Windows(), "a", "go on").history
    assert "my name is Lin" in replayed[0]["content"] and replayed[-1]["content"] == "ans"

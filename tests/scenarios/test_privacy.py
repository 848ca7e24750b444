"""Whatever people do, in whatever order, nobody is shown what another said in private."""

import asyncio
import itertools
import re

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from gugabobo.people import Role, access
from gugabobo.people.roles import OPERATOR
from tests.fakes.models import Reply
from tests.fakes.transcription import FakeTranscription
from tests.waiting import until
from tests.world.people import kept_bytes

SECRET = re.compile(r"secret\d+x")
NUMBERS = itertools.count(100_000)
# Accounts 0 and 2 are on QQ, 1 and 3 on Telegram. Each platform has one group.
WHO = st.integers(0, 3)
WORDS = st.sampled_from(["penguin {}", "记住 penguin {}", "/memories", "/new", "/forget penguin"])
STEPS = st.one_of(
    st.tuples(st.just("say"), WHO, WORDS, st.booleans()),
    st.tuples(st.just("link"), WHO, WHO, st.booleans()),
    st.tuples(st.just("unlink"), WHO),
    st.tuples(st.just("appoint"), WHO, st.sampled_from(Role)),
)


class Crowd:
    """Drives four new accounts, and works out by itself which secrets each chat may see."""

    def __init__(self, world):
        self.world = world
        self.people = [each.person(next(NUMBERS)) for each in (world.qq, world.telegram) * 2]
        self.groups = [world.qq.group(next(NUMBERS)), world.telegram.group(-next(NUMBERS))]
        self.may_see = {chat: set() for chat in (*self.people, *self.groups)}
        self.roles = dict.fromkeys(self.people, Role.USER)
        self.partner = {}

    def role(self, person):
        roles = {self.roles[person], self.roles[self.partner.get(person, person)]}
        return Role.BLOCKED if Role.BLOCKED in roles else max(roles, key=lambda role: role.rank)

    async def send(self, person, words, group=None):
        """Checks all that the model and the platforms were given, and gives the model's part."""
        self.world.models.calls.clear()
        await person.says(words, group=group, mention=bool(group))
        if self.role(person) != Role.BLOCKED:
            await until(lambda: (group or person).unread)
        await self.world.settle()
        seen = {found for call in self.world.models.calls for found in SECRET.findall(call.text)}
        assert seen <= self.may_see[group or person]
        assert self.role(person) != Role.BLOCKED or not self.world.models.calls
        for chat, allowed in self.may_see.items():
            fresh, chat.read = chat.unread, len(chat.messages)
            assert {found for each in fresh for found in SECRET.findall(each.text)} <= allowed
        return seen

    async def say(self, who, words, in_group):
        person, group = self.people[who], self.groups[who % 2] if in_group else None
        self.may_see[group or person].add(secret := f"secret{next(NUMBERS)}x")
        return await self.send(person, words.format(secret), group)

    async def link(self, first, second, agreed):
        one, other = self.people[first], self.people[second]
        if self.role(one) == Role.BLOCKED:
            return
        await self.send(one, "/link")
        await self.send(other, re.search(r"GB\S{15}", one.messages[-1].text)[0])
        lower, higher = sorted((one, other), key=lambda person: self.role(person).rank)
        taken = one in self.partner or other in self.partner or one.platform is other.platform
        if taken or self.role(lower) == Role.BLOCKED:
            return
        if self.role(lower) != self.role(higher):
            await self.send(lower, "/link confirm")
            await self.send(higher, "/link confirm" if agreed else "/link cancel")
            if not agreed:
                return
        self.partner |= {one: other, other: one}
        self.may_see[one] = self.may_see[other] = self.may_see[one] | self.may_see[other]

    async def unlink(self, who):
        await self.send(asker := self.people[who], "/unlink")
        if asker in self.partner and self.role(asker) != Role.BLOCKED:
            del self.partner[other := self.partner.pop(asker)]
            self.may_see[asker if self.roles[other].rank > self.roles[asker].rank else other] = (
                set()
            )

    async def appoint(self, who, role):
        person = self.people[who]
        subject = f"{person.platform.name}:{person.id}"
        await self.world.db.write(access.set_role, self.world.settings, OPERATOR, subject, role)
        self.roles[self.partner.get(person, person)] = Role.USER
        self.roles[person] = role

    async def play(self, steps):
        """Everyone has a secret and a memory before the steps, and looks for them all after."""
        for who in range(4):
            await self.appoint(who, Role.TRUSTED)
            await self.say(who, "记住 penguin {}" if who < 2 else "penguin {}", False)
        for name, *arguments in steps:
            await getattr(self, name)(*arguments)
        for who, in_group in [*((who, False) for who in range(4)), (0, True), (1, True)]:
            seen = await self.say(who, "search penguin {}", in_group)
            assert seen or self.role(self.people[who]) == Role.BLOCKED


def search_then_tell_all(call):
    if call.turns[-1].role == "user" and "search" in call.prompt.splitlines()[-1]:
        return Reply.tool("search_memory", query="penguin")
    return " ".join(["I know", *SECRET.findall(call.text)])


@pytest.mark.timeout(900)
@pytest.mark.parametrize("examples", [3, pytest.param(30, marks=pytest.mark.slow)])
async def test_no_links_roles_groups_or_memories_leak_between_people(world, examples):
    await world.start(chat_rate_per_minute=0, telegram_webhook_secret="hook-secret-1")
    # Through the webhook, a message is stored by the time that `says` returns.
    world.telegram.secret = "hook-secret-1"
    world.models.on("", search_then_tell_all)
    loop = asyncio.get_running_loop()

    @settings(max_examples=examples, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(STEPS, min_size=4, max_size=10))
    @example([("link", 0, 1, True), ("unlink", 1), ("link", 0, 3, True)])
    @example([("appoint", 0, Role.OWNER), ("link", 0, 1, False), ("link", 3, 0, True)])
    def nothing_leaks(steps):
        asyncio.run_coroutine_threadsafe(Crowd(world).play(steps), loop).result()

    await asyncio.to_thread(nothing_leaks)


async def test_a_pasted_key_is_neither_kept_nor_sent_to_a_model(world):
    await world.add(FakeTranscription())
    await world.start()
    owner, key = world.owner("qq"), "sk-" + "a1B2" * 10
    await owner.asks(f"记住我的 key 是 {key}")
    pasted = await owner.says(f"is {key} valid?")
    await owner.next_message()
    await owner.asks("and this key?", quote=pasted, document=(".env", f"KEY={key}".encode()))
    assert world.models.calls[-1].text.count("[redacted]") >= 3
    assert "[redacted]" in await owner.asks("", voice=key.encode())
    group, named = world.telegram.group(-900), world.telegram.person(5, key)
    said = await named.says(key, group=group)
    await world.owner().asks("and theirs?", quote=said, group=group, mention=True)
    assert not any(key in call.text for call in world.models.calls)
    assert key.encode() not in kept_bytes(world)

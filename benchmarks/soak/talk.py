"""People who chat and set reminders, and what they must see in the end."""

import itertools
import re
from collections import Counter

import aiohttp

from gugabobo.locales import Catalog
from gugabobo.messaging.tables import Delivery
from tests.fakes.models import Reply

text = Catalog("en")
ORDER = re.compile(r"(?:\w+: )?(say|remind|draft) (\d+)")
NEIGHBOUR = "50505"
"""Whom the owner's drafts are for."""


class Talk:
    def __init__(self, world, random):
        self.world, self.random = world, random
        self.numbers = itertools.count(1)
        self.places = []
        """Each is a speaker, and the group in which they speak, if any."""
        for platform, group_id in ((world.telegram, -1007), (world.qq, 30003)):
            self.places += [(platform.person(40000 + n), None) for n in range(8)]
            self.places.append((platform.person(41000), platform.group(group_id)))
        self.owed = {group or person: [] for person, group in self.places}
        """The numbers of the acknowledged messages in each chat."""
        self.unacknowledged = 0
        self.reminded = {}
        self._nonces = itertools.count(1)
        world.models.on(lambda call: ORDER.fullmatch(call.prompt.splitlines()[-1]), self._answer)

    def _answer(self, call):
        """Names what it answers, and differs in each call, so a second answer is not a repeat."""
        lines = map(ORDER.fullmatch, reversed(call.prompt.splitlines()))
        orders = [found.groups() for found in itertools.takewhile(bool, lines)][::-1]
        tools = [_tool(verb, number) for verb, number in orders if verb != "say"]
        if tools and call.turns[-1].role != "tool":
            return Reply(tools=tools)
        heard = " ".join(number for _, number in orders)
        return Reply(f"heard {heard} in call {next(self._nonces)}", delay=self.random.random() / 5)

    async def chat(self):
        person, group = self.random.choice(self.places)
        number = next(self.numbers)
        try:
            said = await person.says(f"say {number}", group=group, mention=bool(group))
        except aiohttp.ClientError:
            self.unacknowledged += 1  # NapCat found nobody listening, and never tries again
            return
        self.owed[group or person].append(number)
        if person.platform is self.world.telegram and self.random.random() < 0.05:
            await person.platform.deliver(said.raw)

    async def remind(self):
        number = next(self.numbers)
        person = self.reminded[number] = self.world.telegram.person(1_000_000 + number)
        await person.says(f"remind {number}")

    @property
    def backlog(self):
        return sum(len(_unanswered(chat, owed)) for chat, owed in self.owed.items())

    def audit(self, figures):
        """Gives what is wrong."""
        for chat, owed in self.owed.items():
            yield from audit_chat(chat, owed, figures)
        figures["QQ messages sent while nothing listened"] = self.unacknowledged
        sent = Counter(row.message["text"] for row in self.world.rows(Delivery))
        for number, person in self.reminded.items():
            due = text("reminders.due", text=f"note {number}")
            promised = any("Reminder set" in message for message in person.messages)
            came = any(message.text.startswith(due) for message in person.messages)
            queued = sum(n for words, n in sent.items() if words.partition("\n")[0] == due)
            figures["reminders"] += came
            if not person.messages or came != promised or queued != came:
                yield f"reminder {number}: {[message.text for message in person.messages]}"


def _tool(verb, number):
    if verb == "remind":
        return "set_reminder", {"text": f"note {number}", "in_minutes": 0.03}
    return "send_telegram_message", {"recipient": NEIGHBOUR, "content": f"letter {number}"}


def _heard(message):
    found = re.fullmatch(r"heard ([\d ]+) in call \d+", message.text.strip())
    return [int(number) for number in found[1].split()] if found else []


def _unanswered(chat, owed):
    """As far as the last answer shows. An apology names nothing, so it may cover all before it."""
    if not chat.messages:
        return owed
    last = max(_heard(chat.messages[-1]), default=float("inf"))
    return list(itertools.takewhile(lambda number: number > last, reversed(owed)))


def audit_chat(chat, owed, figures):
    where = f"{chat.platform.name} {chat.name}"
    seen, waiting, latest, apologised = set(), list(owed), 0, False
    for message in chat.messages:
        if not (heard := _heard(message)):
            apologised = True
            figures["apologies for a failed model call"] += 1
            if message.text.strip() != text("chat.no_model"):
                yield f"{where} got {message.text!r}"
        elif message.text in seen:
            figures["answers seen twice, after a lost receipt"] += 1
        else:
            seen.add(message.text)
            if heard[0] <= latest or heard != sorted(set(heard)):
                yield f"{where}: {message.text!r} is a second answer, or out of order"
            latest = heard[-1]
            passed = [number for number in waiting if number <= latest and number not in heard]
            if passed and not apologised:
                yield f"{where}: {passed} got no answer"
            waiting, apologised = [number for number in waiting if number > latest], False
    if waiting and not apologised:
        yield f"{where}: {waiting} got no answer"
    figures["chat messages"] += len(owed)

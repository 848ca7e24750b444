"""How well and how fast memory is searched, through the product's own import and search.

TEST_DATA_DIR=folder python -m benchmarks.memory [recall] [held-out] [speed]
"""

import gzip
import json
import random
import re
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import accumulate, count, takewhile
from pathlib import Path
from statistics import mean, median, quantiles

from gugabobo.chat.memory import archive, context, history, index, search
from gugabobo.chat.memory.ranking import Query, Weights, rank
from gugabobo.chat.memory.tables import Conversation
from gugabobo.config.environment import parse
from gugabobo.db import Database
from gugabobo.db.schema import migrate
from gugabobo.people.roles import OPERATOR
from tests.needs import outside_data
from tests.ports import free_port
from tests.postgres import Postgres

SETTINGS = parse({})
TOP = 10
ADVERSARIAL = 5
FIRST_GUESS = Weights(
    saturation=1, question=0.35, second_previous=0.25, nearby=0.06, date=1, speaker=1.3,
    ends_asking=1, tells_time=1, answers_when=1, name=1,
)  # fmt: skip
CHOICES = {
    "name": (0.15, 1),
    "saturation": (0.4, 1),
    "question": (0.35, 0.6),
    "second_previous": (0.25, 0.3),
    "nearby": (0.04, 0.06),
    "date": (1, 1.5),
    "speaker": (1.3, 1.4, 1.6),
    "ends_asking": (0.85, 1),
    "tells_time": (1, 1.1, 1.2),
    "answers_when": (1, 1.5),
}


@dataclass
class Chat:
    id: str
    messages: list
    """Speaker, text and time, oldest first."""
    questions: list
    """Text, the positions of its evidence, and category."""


def locomo():
    if (path := outside_data("locomo-5.json.gz")) is None:
        print("LoCoMo is left out: locomo-5.json.gz is not in the folder named by TEST_DATA_DIR.")
        return
    for sample in json.loads(gzip.decompress(path.read_bytes())):
        talk, messages, places = sample["conversation"], [], {}
        for session in takewhile(talk.__contains__, (f"session_{n}" for n in count(1))):
            at = datetime.strptime(talk[f"{session}_date_time"] + "Z", "%I:%M %p on %d %B, %Y%z")
            for turn in talk[session]:
                places[turn["dia_id"]] = len(messages)
                messages.append((turn["speaker"], turn["text"], at))
        questions = []
        for asked in sample["qa"]:
            named = re.findall(r"D\d+:\d+", " ".join(asked["evidence"]))
            if evidence := {places[name] for name in named if name in places}:
                questions.append((asked["question"], evidence, asked["category"]))
        yield Chat(sample["sample_id"], messages, questions)


def chinese():
    chat, places, day = Chat("chinese", [], []), {}, None
    for line in (Path(__file__).parent / "data/memory-zh.txt").read_text("utf-8").splitlines():
        if line.startswith("= "):
            day = datetime.fromisoformat(f"{line[2:]}T12:00+08:00")
        elif line.startswith("? "):
            question, tags = line[2:].split("|")
            chat.questions.append((question, {places[tag] for tag in tags.split()}, 0))
        elif not line.startswith("#"):
            name, text, *tags = line.split("|")
            places |= dict.fromkeys(tags, len(chat.messages))
            chat.messages.append((name, text, day))
    return chat


@contextmanager
def database(url=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Database(url or f"sqlite:///{folder}/memory.db")) as db,
    ):
        migrate(db)
        yield db


def load(db, chat):
    lines = (
        {
            "conversation_id": chat.id,
            "role": "user" if name == chat.messages[0][0] else "assistant",
            "name": name,
            "content": text,
            "created_at": at.isoformat(),
        }
        for name, text, at in chat.messages
    )
    parsed = archive.parse(SETTINGS, (json.dumps(line).encode() for line in lines))
    with db.transaction() as tx:
        archive.store(tx, SETTINGS, OPERATOR, parsed)
    index.clear_backlog(db)


def recalls(db, chat):
    """For each question, the share of its evidence among the best ten, and its category."""
    load(db, chat)
    with db.transaction(write=False) as tx:
        for question, evidence, category in chat.questions:
            found = {hit["position"] for hit in search.messages(tx, chat.id, question, TOP)}
            yield len(found & evidence) / len(evidence), category


def report(title, results):
    line = f"{title}: {100 * mean(share for share, _ in results):.1f} ({len(results)} questions)"
    answerable = [share for share, category in results if category != ADVERSARIAL]
    if len(answerable) < len(results):
        line += f"; without adversarial ones {100 * mean(answerable):.1f} ({len(answerable)})"
    print(line, flush=True)


def recall():
    with database() as db:
        each = {chat.id: list(recalls(db, chat)) for chat in locomo()}
        for name, results in each.items():
            report(f"  {name}", results)
        if each:
            report("LoCoMo recall@10", [result for results in each.values() for result in results])
        report("Chinese, model-written, recall@10", list(recalls(db, chinese())))


def held_out():
    """Scores each conversation with weights that were chosen on the others."""
    asked = []
    with database() as db:
        for chat in locomo():
            load(db, chat)
            with db.transaction(write=False) as tx:
                state = tx.get(Conversation, chat.id)
                queries = [(Query.of(text), *rest) for text, *rest in chat.questions]
                wanted = set().union(*(query.terms for query, *_ in queries))
                asked.append((queries, index.look_up(tx, state, wanted, state.size), state.size))

    @cache
    def results(number, weights):
        queries, postings, size = asked[number]
        shares = []
        for query, evidence, category in queries:
            found = {at for _, at in rank(query, postings, size, range(size), TOP, weights)}
            shares.append((len(found & evidence) / len(evidence), category))
        return shares

    def tuned_on(numbers):
        best = FIRST_GUESS
        for name, values in CHOICES.items():
            best = max(
                (replace(best, **{name: value}) for value in values),
                key=lambda weights: sum(share for n in numbers for share, _ in results(n, weights)),
            )
        return best

    if everyone := set(range(len(asked))):
        report("LoCoMo, untuned", [one for n in everyone for one in results(n, FIRST_GUESS)])
        unseen = [one for n in everyone for one in results(n, tuned_on(everyone - {n}))]
        report("LoCoMo, each conversation held out", unseen)


def long_chat(size):
    """Half English and half Chinese, in made-up words that are as unevenly used as real ones."""
    dice = random.Random(1)
    characters = [chr(0x4E00 + code) for code in dice.sample(range(20_000), 3000)]
    often = list(accumulate(1 / place for place in range(10, 30_010)))
    english = ["".join(dice.choices("abcdefghiklmnoprstu", k=6)) for _ in often]
    pairs = ["".join(dice.choices(characters, cum_weights=often[:3000], k=2)) for _ in often]

    def words(number, length):
        joiner, known = (" ", english) if number // 2 % 2 else ("", pairs)
        return joiner.join(dice.choices(known, cum_weights=often, k=length)) + dice.choice(".?..")

    start = datetime(2024, 1, 1, tzinfo=UTC)
    messages = [
        (("Ann", "Bo")[n % 2], words(n, dice.randint(4, 26)), start + timedelta(minutes=5 * n))
        for n in range(size)
    ]
    questions = [words(n, dice.randint(1, 10)) for n in range(200)]
    commonest = [" ".join(english[:10]), "".join(pairs[:10])]
    return Chat(f"long-{size}", messages, questions + commonest * 5)


def timed(db, work, inputs, *, write=False):
    elapsed, cpu = [], []
    for one in inputs:
        started = time.perf_counter(), time.process_time()
        with db.transaction(write=write) as tx:
            work(tx, one)
        elapsed.append(1000 * (time.perf_counter() - started[0]))
        cpu.append(1000 * (time.process_time() - started[1]))
    return (
        f"median {median(elapsed):.1f} ms, p95 {quantiles(elapsed, n=20)[-1]:.1f} ms; "
        f"own CPU mean {mean(cpu):.1f} ms, most {max(cpu):.1f} ms"
    )


def speed_of(name, db, chat):
    started = time.process_time()
    load(db, chat)
    print(
        f"{name}, {len(chat.messages)} messages: import {time.process_time() - started:.1f} s CPU"
    )
    windows = context.Windows()

    def find(tx, text):
        search.messages(tx, chat.id, text, TOP)

    def turn(tx, text):
        context.load(tx, SETTINGS, windows, chat.id, text)
        roles = ("user", "assistant")
        said = [history.Said(r, "", "", "", text, [{"role": r, "content": text}]) for r in roles]
        history.append(tx, SETTINGS, chat.id, said)

    print(f"  search: {timed(db, find, chat.questions)}")
    print(f"  a turn's context and storing: {timed(db, turn, chat.questions[:100], write=True)}")


def speed():
    chats = [long_chat(size) for size in (400, 10_000, 100_000)]
    with Postgres(free_port()) as server:
        for name, url in (("SQLite", None), ("PostgreSQL", server.new_database())):
            with database(url) as db:
                for chat in chats:
                    speed_of(name, db, chat)


if __name__ == "__main__":
    parts = {"recall": recall, "held-out": held_out, "speed": speed}
    for part in sys.argv[1:] or parts:
        parts[part]()

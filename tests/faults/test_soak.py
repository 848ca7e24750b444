"""The soak, short. `make soak` runs the long one."""

from collections import Counter
from types import SimpleNamespace

import pytest

from benchmarks.soak.run import Plan, Soak
from benchmarks.soak.talk import audit_chat, text
from tests.fakes.chat import Chat, Message


@pytest.mark.slow
@pytest.mark.timeout(600)
async def test_nothing_is_lost_or_done_twice_among_kills_and_faults(
    world, database_url, runner_image
):
    world.configure(database_url=database_url)
    figures, wrong = await Soak(world, runner_image, Plan(seed=1, events=150, kills=5)).run()
    assert not wrong
    assert all(figures[name] for name in ("chat messages", "reviews", "fixes", "broken requests"))


@pytest.mark.parametrize(
    ("answers", "complaint"),
    [
        (["1 in call 1", "1 in call 1", "2 3 in call 2"], ""),
        (["1 in call 1", None, "3 in call 3"], ""),
        (["1 in call 1", "3 in call 3"], "[2] got no answer"),
        ([None, "2 in call 2"], "[3] got no answer"),
        (["1 2 3 in call 1", "3 in call 2"], "second answer"),
        ([None, "3 in call 1", "2 in call 2"], "out of order"),
    ],
)
def test_the_audit_tells_a_loss_or_a_second_answer_from_a_repeat(answers, complaint):
    chat = Chat(SimpleNamespace(name="qq"), "1", "Mei")
    for answer in answers:
        chat.messages.append(
            Message("1", f"heard {answer}" if answer else text("chat.no_model"), chat)
        )
    wrong = " ".join(audit_chat(chat, [1, 2, 3], Counter()))
    assert complaint in wrong and bool(wrong) == bool(complaint)

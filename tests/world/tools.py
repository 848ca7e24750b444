"""Has the model call tools, as it would when someone asks for that."""

import itertools

from tests.fakes.models import Reply

_requests = itertools.count()


def script(world, *calls):
    """Gives the words that make the model call these tools. It answers with what they return."""
    words = f"request-{next(_requests)}-"

    def answer(call):
        results = [turn.text for turn in call.turns[-len(calls) :] if turn.role == "tool"]
        return "\n".join(["~~~", *results, "~~~"]) if results else Reply(tools=list(calls))

    world.models.on(lambda call: words in call.prompt.splitlines()[-1], answer)
    return words


async def uses(world, person, tool, /, group=None, **arguments):
    """What the tool returned, as the model passes it on."""
    words = script(world, (tool, arguments))
    return (await person.asks(words, group=group, mention=bool(group))).text

"""Every command, tool and function that takes an actor is for owners, unless it is listed here."""

import ast
import importlib
import inspect
from pathlib import Path

import pytest

import gugabobo
from gugabobo.chat.commands import COMMANDS
from gugabobo.chat.linking import codes
from gugabobo.chat.tools import tools_for
from gugabobo.errors import Forbidden
from gugabobo.people import Actor, Role

OPEN_COMMANDS = {
    Role.USER: (
        *("/start", "/help", "/whoami", "/memories", "/forget", "/new", "/timezone"),
        *("/reminders", "/unremind", "/link", "/link confirm", "/link CODE", "/unlink"),
        *("忘记 2", f"Send this: /link {codes.MASK} within ten minutes"),
    ),
    Role.TRUSTED: ("/feedback", "/remember", "/remember this", "记住我喜欢猫，好吗？"),
}
OPEN_TOOLS = {
    *("search_memory", "set_reminder", "list_reminders", "cancel_reminder", "set_timezone"),
    *("steam_lookup", "read_x_posts", "remote_skill", "read_agent_guidance"),
}
FOR_THE_TRUSTED = {"tasks.feedback.add"}
FOR_ANYONE = {
    "chat.conversations.conversation_of",
    "chat.intake.is_blocked",
    "chat.linking.links.decide",
    "chat.linking.links.redeem",
    "chat.linking.links.unlink",
    "chat.local.submit",
    "chat.memory.history.start_afresh",
    "chat.reminders.store.cancel",
    "chat.reminders.store.numbered",
    "chat.reminders.store.visible",
    "people.audit.audit",
}
BY_THE_MEMORYS_SUBJECT = {"chat.memory.memories.add", "chat.memory.memories.remove"}
CHECKED_BY_ANOTHER = {
    "ops.deployment.records.record_current",  # by `report`
    "approvals.decisions.decide_by_number",  # by `decide`, as are the next two
    "releases.answers.reject",
    "releases.answers.reject_pull",
    "releases.answers.take_back",  # by its callers
}
UNCHECKED_HERE = FOR_ANYONE | BY_THE_MEMORYS_SUBJECT | CHECKED_BY_ANOTHER


def taking_an_actor():
    root = Path(gugabobo.__file__).parent
    for path in root.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            if is_function and node.name[0] != "_" and "actor: Actor" in ast.unparse(node.args):
                yield ".".join((*path.relative_to(root).with_suffix("").parts, node.name))


FUNCTIONS = set(taking_an_actor())


def test_only_the_listed_commands_are_open_to_others():
    def number_of(words):
        return next(n for n, each in enumerate(COMMANDS) if each.phrase.match(words) is not None)

    listed = {number_of(words): role for role, some in OPEN_COMMANDS.items() for words in some}
    assert {n: each.role for n, each in enumerate(COMMANDS) if each.role != Role.OWNER} == listed


@pytest.mark.parametrize("role", [Role.USER, Role.TRUSTED])
def test_only_the_listed_tools_are_offered_to_others(role):
    assert {tool.name for tool in tools_for(role)} == OPEN_TOOLS


def test_the_listed_functions_exist():
    assert UNCHECKED_HERE | FOR_THE_TRUSTED < FUNCTIONS


@pytest.mark.parametrize("name", sorted(FUNCTIONS - UNCHECKED_HERE))
async def test_a_lesser_actor_is_refused_before_anything_is_touched(name):
    """Every other argument is None, so a function that gets past its check fails otherwise."""
    module, _, attribute = name.rpartition(".")
    function = getattr(importlib.import_module(f"gugabobo.{module}"), attribute)
    lesser = Actor("qq", "301", Role.USER if name in FOR_THE_TRUSTED else Role.TRUSTED)
    arguments = dict.fromkeys(inspect.signature(function).parameters) | {"actor": lesser}
    with pytest.raises(Forbidden):
        if inspect.isawaitable(result := function(**arguments)):
            await result

"""The terminal speaks the owner's language, and `--json` speaks none."""

import ast
import re
from importlib.metadata import version
from pathlib import Path

import pytest
from rich.cells import cell_len

from gugabobo import cli
from gugabobo.cli import help
from gugabobo.locales import Catalog, entries
from gugabobo.reports.costs import By
from gugabobo.tasks import records
from gugabobo.tasks.tables import TaskKind, TaskStatus
from scripts import commands

ENGLISH = re.compile(r"Usage|Error|Option|Argument|Command|Invalid|Missing|Input|Try|default")


@pytest.mark.parametrize("language", ["zh", "en"])
def test_every_command_argument_and_option_has_wording_and_no_wording_is_left_over(language):
    text, used = Catalog(language), {"gugabobo"}
    for path, command in (found for name in cli.COMMANDS for found in commands.tree(name)):
        assert isinstance(command, help.Command | help.Group) and help.about(text, path)
        used.add(" ".join(path))
        for parameter in command.params:
            assert help.meaning(text, path, parameter)
            used |= {" ".join([*path[:depth], help.name_of(parameter)]) for depth in range(3)}
    written = entries(language, "commands")
    assert set(written) <= used
    assert max(cell_len(line) for words in written.values() for line in words.split("\n")) < 90


def test_every_column_and_field_has_a_label():
    named = set(By)
    for file in Path(cli.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            match node:
                case ast.Assign([ast.Name("COLUMNS" | "FIELDS" | "columns")], names) | ast.Call(
                    ast.Name("show" | "show_list"), [_, _, ast.Tuple() as names, *_]
                ):
                    named |= set(re.findall(r"'(\w+)'", ast.unparse(names)))
    assert {"cost_usd", "since", "step"} < named
    assert not named - set(entries("en", "fields"))


async def test_help_follows_the_language_whatever_else_is_wrong(world):
    async def helps(settings, *words):
        (world.home / ".env").write_bytes(settings)
        return (await world.cli(*words, "--help")).stdout

    broken = b"GUGABOBO_API_PORT=none\n"
    assert "用法：gugabobo 命令" in await helps(broken)
    assert "Usage: gugabobo COMMAND" in await helps(broken + "GUGABOBO_LANGUAGE＝EN\n".encode())
    assert "检查设置" in await helps(b"\xff\xfe")
    page = await helps(broken, "execution", "list")
    assert "--limit …" in page and "默认：20" in page and "可选：waiting, queued" in page
    assert not ENGLISH.search(page)
    world.env["GUGABOBO_LANGUAGE"] = "en"
    assert "Stop or retry" in await helps(b"GUGABOBO_LANGUAGE=zh\n")


async def test_a_mistyped_command_is_explained_in_chinese(world):
    for typed, told in {
        "tusks": "没有 'tusks' 这个命令。是不是 'tasks'？",
        "tasks": "命令：\n  list",
        "tasks --": "缺少命令",
        "tasks show": "缺少 TASK_ID",
        "tasks show one": "TASK_ID：必须是整数",
        "tasks list --limt 3": "没有 --limt 这个选项。是不是 --limit？",
        "tasks list --limit 0": "--limit：不能小于 1",
        "tasks list --limit": "--limit 后面要跟一个值",
        "tasks list --json=1": "--json 后面不用跟值",
        "feedback add too slow": "多出了参数：slow",
        "feedback list --status old": "--status 只能是 'new', ",
        "messages import nowhere": "'nowhere' 不存在",
        "runner build --ca-bundle nowhere": "'nowhere' 不存在",
    }.items():
        process = await world.cli(*typed.split(), ok=False)
        assert process.code == 2 and told in process.stderr, process.stderr
        assert not ENGLISH.search(process.stderr)
    declined = await world.cli("messages", "clear", "qq:user:1", stdin="n\n", ok=False)
    assert declined.code == 1 and "已中止" in declined.stderr


async def test_tables_and_records_are_worded_and_json_is_not(world):
    def fill(tx):
        task = records.create(tx, TaskKind.CODE, "acme/web", 1, "failed", source="feedback")
        records.note(tx, task.id, "agent_ended", ending="turn_limit", turns=3)
        records.acted(tx, task.id, "open-pr", number=2)
        records.finish(tx, task.id, TaskStatus.DONE, outcome="pr_open")

    await world.db.write(fill)
    heading, row = (await world.cli("tasks", "list")).stdout.splitlines()
    assert heading.split()[:3] == ["编号", "类型", "仓库"]
    assert row.split() == ["1", "改代码", "acme/web", "1", "已完成", "PR", "已开", "0", "failed"]
    shown = (await world.cli("tasks", "show", 1)).stdout
    assert "来源：反馈" in shown and "开 PR" in shown and "结束方式：轮数用完 · 轮数：3" in shown
    assert not re.search("[a-z]_[a-z]", shown + (await world.cli("status")).stdout)
    stored = (await world.cli("tasks", "show", 1, "--json")).json
    assert (stored["outcome"], stored["actions"][0]["action"]) == ("pr_open", "open-pr")
    world.configure(language="en")
    assert "Outcome: PR opened" in (await world.cli("runs", "show", 1)).stdout
    assert (await world.cli("tasks", "show", 1, "--json")).json == stored


async def test_a_confirmation_takes_chinese_and_full_width_answers(world):
    line = '{"conversation_id": "qq:user:1", "role": "user", "content": "hi"}'
    (world.home / "one.jsonl").write_text(line)
    clear = ("messages", "clear", "qq:user:1")
    for answer in ("是", "ｙ"):
        await world.cli("messages", "import", "one.jsonl")
        assert "已删除 1 条" in (await world.cli(*clear, stdin=f"{answer}\n")).stdout
    for answers in ("否\n", "\n", "也许\nＮ\n"):
        declined = await world.cli(*clear, stdin=answers, ok=False)
        assert "已中止" in declined.stderr and not ENGLISH.search(declined.output)
    assert "请回答" in declined.stdout


async def test_review_pr_suggests_only_forms_that_it_takes(world):
    for name in ("web#1", "15"):
        told = (await world.cli("review", "pr", name, ok=False)).stderr
        assert "请写成 owner/repo#15，或粘贴" in told


async def test_the_version(world):
    assert (await world.cli("--version")).stdout == f"gugabobo {version('gugabobo')}\n"


async def test_an_unreadable_token_file_is_named_and_a_digest_for_nobody_is_refused(world):
    world.configure(language="en", owner_telegram_ids=None, owner_qq_ids=None, admin_token=None)
    world.settings.data_dir.mkdir(exist_ok=True)
    (world.settings.data_dir / "admin-token").write_text("a-long-enough-token", "utf-16")
    assert "Not sent" in (await world.cli("digest", "--send", ok=False)).stderr
    assert "admin-token" in (await world.cli("serve", ok=False)).stderr

"""Errors, the audit log and a task's steps are in the reader's language."""

import ast
import re
from pathlib import Path

import gugabobo
from gugabobo.config.platforms import platforms
from gugabobo.locales import entries
from gugabobo.ops.deployment.tables import DeploymentStatus
from gugabobo.ops.doctor import AREAS
from gugabobo.tasks import records
from gugabobo.tasks.tables import FeedbackStatus, TaskKind
from tests.web.conftest import ok

ENGLISH = {"Cookie": "gugabobo_language=en"}
BUILT = {
    "scan.kind.name": ["issue.scan", "review.scan"],
    "f'deployment.{status}'": [f"deployment.{status}" for status in DeploymentStatus],
    "f'feedback.{status}'": [f"feedback.{status}" for status in FeedbackStatus],
    "f'draft.{status}'": ["draft.done", "draft.failed", "draft.unknown"],
    "f'pull.{status}'": ["pull.merged", "pull.closed", "pull.rejected"],
    "f'improvement.{improvement.approval_status}'": [
        "improvement.approved",
        "improvement.rejected",
    ],
    "f'{approval.kind}.{status}'": [
        f"{kind}.{status}"
        for kind in ("merge", "issue", "push", "handover", "draft")
        for status in ("approved", "rejected")
    ],
}
"""The actions whose names the code puts together."""


def calls_to(name):
    for path in Path(gugabobo.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == name:
                yield node


def names_in(node):
    source = ast.unparse(node)
    is_built = source in BUILT or isinstance(node, ast.JoinedStr)
    return BUILT[source] if is_built else re.findall(r"'(.+?)'", source)


def test_every_audit_action_step_detail_and_job_has_wording():
    audits, steps = list(calls_to("audit")), list(calls_to("records.note"))
    assert {name for call in audits for name in names_in(call.args[2])} == {*entries("en", "audit")}
    named = {name for call in steps for name in names_in(call.args[2])}
    assert "agent_ended" in named and named <= {*entries("en", "states")}
    details = {keyword.arg for call in audits + steps for keyword in call.keywords} - {None}
    assert details <= {*entries("en", "fields")}
    kinds = {call.args[0] for call in calls_to("JobKind")}
    jobs = {f"job_{kind.value}".replace(".", "_") for kind in kinds if type(kind) is ast.Constant}
    assert "job_chat_turn" in jobs and jobs <= {*entries("en", "states")}
    own = AREAS.keys() - platforms().keys()  # A channel that has no word goes by its name.
    assert all({area, f"check_{area}"} & {*entries("en", "states")} for area in own)


async def test_a_malformed_request_is_explained_in_the_readers_language(world):
    await world.start()
    api, memory = world.http, {"importance": "a secret", "subject": "x" * 201}
    assert await ok(api.post("/memories", json=memory), 422) == {
        "detail": "body.content: 必须填写; body.subject: 最多 200 个字符; "
        "body.importance: 必须是整数"
    }
    assert await ok(api.get("/prs?limit=501"), 422) == {"detail": "query.limit: 不能大于 500"}
    twice_declared = await ok(api.get("/messages/search?q=hi&limit=x"), 422)
    assert twice_declared == {"detail": "query.limit: 必须是整数"}
    english = await ok(api.get("/prs?limit=501", headers=ENGLISH), 422)
    assert english == {"detail": "query.limit: must be at most 500"}
    torn = api.post("/chat", content="{", headers={"Content-Type": "application/json"})
    assert "不是有效的 JSON" in (await ok(torn, 422))["detail"]
    assert "只能是 'MERGE'" in (await ok(api.post("/prs/1/approve-merge"), 400))["detail"]
    assert "请求方法" in (await ok(api.delete("/status"), 405))["detail"]
    assert "只能是 &#39;waiting&#39;" in (await api.get("/dashboard/tasks?status=x")).text
    assert "这个地址没有内容" in (await api.get("/dashboard/nowhere")).text


async def test_pages_word_what_is_stored_as_keys(world):
    def fill(tx):
        task = records.create(tx, TaskKind.CODE, "acme/web", 1, "A fix", source="feedback")
        records.note(tx, task.id, "agent_ended", ending="turn_limit", a_new_key="<b>")
        records.acted(tx, task.id, "open-pr", number=2)

    await world.db.write(fill)
    await world.start()
    api = world.http
    await ok(api.post("/access-rules", json={"subject": "qq:555", "role": "trusted"}))
    await ok(api.post("/memories", json={"content": "乌龙茶"}))

    async def shows(path, *words, **how):
        page = (await api.get(f"/dashboard/{path}", **how)).text
        assert not [each for each in words if each not in page], page

    await shows("audit", "设定角色", "<dt>角色</dt><dd>受信任</dd>", "记忆 #1", "<span>管理令牌")
    await shows("audit", "Set a role", "Memory #1", headers=ENGLISH)
    await shows("tasks/1", "结束方式：轮数用完", ">开 PR<", "<dd>反馈", "a_new_key：&lt;b&gt;")
    await shows("memories", "<span>所有会话")
    assert (await ok(api.get("/audit-logs")))[0]["action"] == "memory.add"

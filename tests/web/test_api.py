"""The API does what chat and the CLI do."""

import json

from gugabobo.approvals import Approval
from gugabobo.jobs.tables import JobRow, Switch
from gugabobo.messaging.tables import Delivery
from gugabobo.releases.holds import OBJECTION
from tests.waiting import until
from tests.web.conftest import ended, ok

MERGE, STOP = {"confirm_text": "MERGE"}, {"confirm_text": "STOP"}


async def test_an_approval_covers_only_the_commit_and_base_that_were_seen(world, repo):
    pr, owner, api = repo.open_pr({"a.py": "one = 1\n"}), world.owner(), world.http
    await world.start(merge_poll_seconds=3600)
    pull = await ok(api.post("/prs", json={"reference": "acme/web#1"}))
    path, seen = f"/prs/{pull['id']}", {"sha": pull["head_sha"], "base": "main"}
    assert "+one = 1" in (await ok(api.get(f"{path}/diff")))["text"]
    refusal = await ok(api.post(f"{path}/approve-merge", json=seen), 400)
    assert "MERGE" in refusal["detail"]

    pr.push({"a.py": "one = 2\n"})
    pr.check("test")
    await ok(api.get(f"{path}/diff"), 400)
    await ok(api.post(f"{path}/approve-merge", json=MERGE | seen), 400)
    seen["sha"] = pr.head_sha
    await ok(api.post(f"{path}/approve-merge", json=MERGE | seen | {"base": "dev"}), 400)
    assert not pr.merged

    await ended(world, api.post(f"{path}/approve-merge", json=MERGE | seen))
    await owner.message_with("Merged acme/web#1")
    assert repo.merges == [(1, pr.head_sha, "main")]
    card = (await ok(api.get("/merge-authorizations")))[0]
    assert (card["status"], card["actor_platform"]) == ("used", "api")
    assert [row["outcome"] for row in await ok(api.get("/improvement-reflections"))] == ["merged"]
    assert "Merged" in (await ok(api.get("/owner-notifications")))[0]["message"]["text"]

    # A refused SHA has imported this one, and it has no card.
    other = repo.open_pr({"b.py": "2\n"})
    other.check("test")
    await world.cli("pr", "approve-merge", "acme/web#2", "--sha", "0000000", ok=False)
    shown = await ok(api.post("/prs/2/approve-merge", json=MERGE), 409)
    assert other.head_sha[:7] in shown["detail"]
    await ended(world, api.post("/prs/2/sync"))
    other.push({"b.py": "3\n"})
    other.check("test")
    await ended(world, api.post("/prs/2/sync"))
    shown = await ok(api.post("/prs/2/approve-merge", json=MERGE), 409)
    assert other.head_sha[:7] in shown["detail"] and not other.merged
    await ended(world, api.post("/prs/2/approve-merge", json=MERGE))
    assert other.merged


async def test_feedback_becomes_a_proposal_only_once_it_is_approved(world, repo):
    api = world.http
    await world.start(github_owner="acme", github_repo="web")
    wish = await ok(api.post("/feedbacks", json={"content": "希望回复更简洁"}))
    made = await ok(api.post("/improvements", json={"feedback_id": wish["id"], "scope": "chat"}))
    path, opening = f"/improvements/{made['id']}", {"confirm_text": "OPEN"}
    await ok(api.post(f"{path}/pull-request", json=opening), 400)
    await ok(api.post(f"{path}/approve", json={"confirm_text": "APPROVE"}))
    await ok(api.post(f"{path}/pull-request", json={"confirm_text": "yes"}), 400)
    await ok(api.post(f"{path}/pull-request", json={}), 400)
    assert not repo.pulls

    assert (await ended(world, api.post(f"{path}/pull-request", json=opening)))["status"] == "done"
    assert [pull["number"] for pull in await ok(api.get("/prs"))] == [repo.pulls[0].number]
    assert (await ok(api.get(f"/tasks/{made['task_id']}")))["title"] == "希望回复更简洁"
    assert "improvement.pull_request" in {e["action"] for e in await ok(api.get("/audit-logs"))}
    await ok(api.get("/tasks/99"), 404)


async def pages(api, path):
    found = []
    while path:
        response = await api.get(path)
        found.append(response.json())
        path = response.links.get("next", {}).get("url")
    return found


async def test_conversations_are_paged_searched_and_shown_as_the_model_gets_them(world):
    api, people = world.http, [world.telegram.person(str(n), f"p{n}") for n in (7, 8, 9)]
    await world.start()
    for person in people:
        await person.asks("我养了一只橘猫")
    kept = await ok(
        api.post("/memories", json={"content": "橘猫叫年糕", "subject": "telegram:user:9"})
    )
    unseen = await ok(api.post("/memories", json={"content": "x", "subject": "20002"}))
    misspelt = await api.post("/memories", json={"content": "x", "subjcet": "qq:user:1"})
    assert misspelt.status_code == 422 and "subjcet" in misspelt.json()["detail"]
    assert not kept["detail"] and "20002" in unseen["detail"]
    asked = {"q": "橘猫叫什么"}
    context = await ok(api.get("/conversations/telegram:user:9/context", params=asked))
    await people[2].asks(asked["q"])
    sent = world.models.calls[-1].body["messages"]
    assert sent[0]["content"].strip() == context["instructions"].strip()
    assert sent[1:-1] == context["history"]
    assert "年糕" in context["recalled"] and context["recalled"] in sent[-1]["content"]

    listed = await pages(api, "/conversations?limit=2")
    assert [[each["size"] for each in page] for page in listed] == [[4, 2], [2]]
    listed = await pages(api, "/messages?conversation_id=telegram:user:9&limit=3")
    assert [[each["id"] for each in page] for page in listed] == [[8, 7, 6], [5]]
    hits = await ok(api.get("/messages/search?conversation_id=telegram:user:7&q=橘猫"))
    assert "我养了一只橘猫" in [hit["content"] for hit in hits]
    assert {hit["conversation_id"] for hit in hits} == {"person:1:direct"}
    job = await ended(world, api.post("/chat", json={"message": "/help"}))
    assert "/dashboard" in job["result"]["reply"]


async def test_a_stopped_channel_loses_nothing_and_holds_up_no_other(world):
    api = world.http
    on_qq, on_telegram = world.owner("qq"), world.owner()
    await world.start(language="en")
    await ok(api.post("/runtime/qq/stop", json=STOP))
    await ok(api.post("/runtime/scheduler/stop", json=STOP))
    await on_qq.says("/feedback first")
    await on_qq.says("/feedback second")
    assert "/pending" in await on_telegram.asks("/help")

    async def stored():
        return len(await ok(api.get("/executions?status=waiting"))) == 2

    await until(stored)
    await until(lambda: all(row.sent_at for row in world.rows(Delivery)))
    await world.bot.kill()
    await world.start()
    assert "/pending" in await on_telegram.asks("/help")
    assert not on_qq.unread and not await ok(api.get("/feedbacks"))
    assert "scheduler" in [switch.name for switch in world.rows(Switch)]

    await ok(api.post("/runtime/qq/start"))
    await on_qq.next_message(), await on_qq.next_message()
    assert [each["content"] for each in await ok(api.get("/feedbacks"))] == ["second", "first"]


async def test_a_merge_waits_for_a_withdrawal_that_a_stopped_channel_holds(world, repo):
    api, on_qq, on_telegram = world.http, world.owner("qq"), world.owner()
    (pr := repo.open_pr({"a.py": "1\n"})).check("test", "pending")
    await world.start()
    await ok(api.post("/prs", json={"reference": "acme/web#1"}))
    await ended(world, api.post("/prs/1/approve-merge", json=MERGE | {"sha": pr.head_sha}))

    await ok(api.post("/runtime/scheduler/stop", json=STOP))
    await on_telegram.message_with("The scheduler is stopped")
    assert "The scheduler is stopped" in (await api.get("/dashboard")).text
    await ok(api.post("/runtime/scheduler/start"))

    await ok(api.post("/runtime/qq/stop", json=STOP))
    await on_qq.says("撤回批准")
    await until(lambda: world.rows(JobRow, JobRow.subject == OBJECTION))
    pr.check("test")
    await ended(world, api.post("/prs/1/sync"))
    await on_telegram.message_with("on a stopped channel")
    assert "on a stopped channel" in (await api.get("/dashboard/pulls/1")).text

    await ok(api.post("/runtime/qq/start"))
    await until(lambda: world.rows(Approval, Approval.status == "void"))
    await ended(world, api.post("/prs/1/sync"))
    assert not pr.merged
    await ended(world, api.post("/prs/1/approve-merge", json=MERGE | {"sha": pr.head_sha}))
    await until(lambda: pr.merged)


async def test_a_failure_names_its_cause_and_a_search_goes_on_by_the_page(world, repo):
    api, text = world.http, {"content": "橘猫", "role": "user"}
    lines = (json.dumps(text | {"conversation_id": f"qq:group:{n}"}) for n in range(30))
    (file := world.root / "chats.jsonl").write_text("\n".join(lines))
    await world.cli("messages", "import", file)
    repo.open_pr({"a.py": "1\n"})
    await world.start(merge_poll_seconds=3600)
    found = await pages(api, "/messages/search?q=橘猫&limit=40")
    assert [len(page) for page in found] == [25, 5]

    assert "MERGE" in (await ok(api.post("/prs/1/approve-merge"), 400))["detail"]
    assert "application/json" in (await ok(api.post("/chat", data={"a": "b"}), 422))["detail"]

    await ok(api.post("/prs", json={"reference": "acme/web#1"}))
    await world.settle()
    world.github.fail("GET .*/pulls/1$", status=404, times=9)
    job = await ended(world, api.post("/prs/1/sync"))
    logged = (await ok(api.get(f"/executions/{job['id']}/log")))["text"]
    assert job["status"] == "failed" and f"Job {job['id']} (pull.follow)" in logged
    routine = (await ok(api.get("/executions?status=done")))[0]
    failed_link, routine_link = (f'/executions/{row["id"]}"' for row in (job, routine))
    unasked = (await api.get("/dashboard/executions")).text
    assert failed_link in unasked and routine_link not in unasked
    assert routine_link in (await api.get("/dashboard/executions?routine=true")).text
    assert "(pull.follow)" in (await api.get(f"/dashboard/executions/{job['id']}")).text
    assert logged.count("Job ") == 1


async def test_api_alone_takes_a_coding_run_and_a_retry_says_how_far_it_goes(world, repo):
    api, path = world.http, "/improvements/1"
    own = {"github_owner": "acme", "github_repo": "web", "runner_container_image": "no-such-image"}
    await world.start("api", **own)
    await ok(api.post("/feedbacks", json={"content": "Be brief"}))
    await ok(api.post("/improvements", json={"feedback_id": 1}))
    await ok(api.post(f"{path}/approve", json={"confirm_text": "APPROVE"}))
    job = await ended(world, api.post(f"{path}/ship", json={"confirm_text": "SHIP"}))
    assert job["status"] == "failed" and job["attempts"]
    await world.settle()
    await world.bot.kill()
    await world.start("api", "--queues", "control")

    async def retry():
        again = api.post("/executions/improvement/1/retry", json={"confirm_text": "RETRY"})
        return (await ok(again))["detail"]

    assert "open a pull request" in await retry()
    assert (await ok(api.get(path)))["state"] == "queued"
    looking = await ok(api.post(f"{path}/run", json={"confirm_text": "RUN"}), 202)
    assert looking["job_id"] == job["id"]
    await world.cli("execution", "cancel", "improvement", 1)
    assert "push" not in await retry()

    await world.cli("improve", "reject", 1)
    refused = await world.cli("execution", "retry", "improvement", 1, ok=False)
    assert "improve approve 1" in refused.stderr


async def test_a_held_message_that_is_retried_waits_for_its_channel_again(world):
    await world.start()
    api, owner = world.http, world.owner("telegram")
    await ok(api.post("/runtime/telegram/stop", json=STOP))
    await owner.says("hello")
    (held,) = await until(lambda: world.rows(JobRow, JobRow.kind == "chat.turn"))
    for verb in ("cancel", "retry"):
        await ok(api.post(f"/executions/job/{held.id}/{verb}", json={"confirm_text": verb.upper()}))
    assert world.rows(JobRow, JobRow.id == held.id)[0].status == "waiting"
    await ok(api.post("/runtime/telegram/start"))
    await owner.message_with("hello")

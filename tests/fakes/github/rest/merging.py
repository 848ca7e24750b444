"""Merging: directly, in the background, through a queue and in a stack."""

import uuid

from tests.fakes.github.rest.pulls import PULL
from tests.fakes.github.routing import REPO, found, route
from tests.fakes.github.topics import Refused

NOT_ALLOWED = {"merge": "Merge commits", "squash": "Squash merges", "rebase": "Rebase merges"}
NOT_MERGEABLE = "Pull Request is not mergeable"


def _check(pr, sha, method):
    repo = pr.repo
    if not pr.is_open or pr.conflicts:
        raise Refused(405, NOT_MERGEABLE)
    if sha not in (None, pr.head_sha):
        raise Refused(409, "Head branch was modified. Review and try the merge again.")
    if pr.draft:
        raise Refused(405, "Pull Request is still a draft")
    if repo.protection:
        raise Refused(405, repo.protection)
    allowed = set(repo.merge_methods) & set(repo.ruleset_methods or repo.merge_methods)
    if method and method not in allowed:
        raise Refused(405, f"{NOT_ALLOWED[method]} are not allowed on this repository.")


def _merge_stack(pr, method, by):
    for beneath in pr.repo.pulls:
        if pr.stack_base and beneath.is_open and beneath.branch == pr.base:
            _merge_stack(beneath, method, by)
    return pr.merge(method, by)


def _result(status, message, **details):
    return {"status": status, "details": {"message": message, **details}}


@route("GET", REPO + "/rules/branches/{branch}")
def rules(call):
    if not call.repo.ruleset_methods:
        return []
    parameters = {
        "allowed_merge_methods": list(call.repo.ruleset_methods),
        "dismiss_stale_reviews_on_push": False,
        "require_code_owner_review": False,
        "require_last_push_approval": False,
        "required_approving_review_count": 0,
        "required_review_thread_resolution": False,
    }
    return [{"type": "pull_request", "parameters": parameters}]


@route("PUT", PULL + "/merge")
def merge(call):
    pr, method = call.pull, call.json.get("merge_method", "merge")
    if pr.is_open and call.repo.merge_queue:
        raise Refused(405, "Changes must be made through the merge queue")
    if pr.is_open and pr.stack_base:
        raise Refused(405, "Stacked pull requests must be merged asynchronously")
    _check(pr, call.json.get("sha"), method)
    sha = pr.merge(method, call.login)
    return {"sha": sha, "merged": True, "message": "Pull Request successfully merged"}


@route("PUT", PULL + "/merge-async")
def merge_in_background(call):
    pr, method = call.pull, call.json.get("merge_method")
    if pr.merged:
        return _result("merged", "Pull request was merged.", sha=pr.merged_sha)
    if pr.queued:
        return _result("enqueued", "Pull request is in the merge queue.")
    if pr.draft or not pr.is_open:
        call.status = 400
        return _result("failed", NOT_MERGEABLE)
    sha = call.json.get("sha", pr.head_sha)
    try:
        _check(pr, sha, method)
        if call.repo.merge_queue:
            pr.queued = True
            result = _result("enqueued", "Pull request is in the merge queue.")
        else:
            merged = _merge_stack(pr, method or call.repo.merge_methods[0], call.login)
            result = _result("merged", "Pull request was merged.", sha=merged)
    except Refused as refusal:
        result = _result("failed", str(refusal))
    call.github.background_merges[key := str(uuid.uuid4())] = result
    call.status = 202
    how = {"merge_method": method or "default", "merge_action": "default"}
    return _result("pending", "In progress.", uuid=key, expected_head_sha=sha, **how)


@route("GET", PULL + "/merge-async/{uuid}")
def result(call):
    return found(call.github.background_merges.get(call.parts["uuid"]))

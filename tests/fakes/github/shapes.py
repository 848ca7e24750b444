"""The state as REST shows it, with every field that GitHub's description requires."""

import zlib

from tests.fakes.github.pulls import Pull

EPOCH = "2024-01-01T00:00:00Z"
DATES = {"created_at": EPOCH, "updated_at": EPOCH}
WEB = "https://github.test"
USER_LINKS = """avatar events followers following gists html organizations received_events repos
starred subscriptions"""
REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare
contents contributors deployments downloads events forks git git_commits git_refs git_tags hooks
issue_comment issue_events issues keys labels languages merges milestones notifications pulls
releases ssh stargazers statuses subscribers subscription svn tags teams trees"""
REPOSITORY_COUNTS = """forks forks_count open_issues open_issues_count size stargazers_count
watchers watchers_count network_count subscribers_count"""
REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "eyes", "rocket")


def links(names):
    """Addresses that the client has no use for."""
    return {"url": WEB} | {f"{name}_url": WEB for name in names.split()}


def all_of(names, value):
    return dict.fromkeys(names.split(), value)


def hrefs(names):
    return {"_links": all_of(names, {"href": WEB})}


def ids(kind, number):
    return {"id": number, "node_id": f"{kind}_{number}"}


def number_for(name):
    return zlib.crc32(name.encode()) >> 8


def user(login, kind="User"):
    if login is None:
        return None
    kind = "Bot" if login.endswith("[bot]") else kind
    facts = {"login": login, "type": kind, "site_admin": False, "gravatar_id": ""}
    return facts | ids("U", number_for(login)) | links(USER_LINKS)


def profile(login, kind="User"):
    unset = all_of("bio blog company email hireable location name", None)
    counts = all_of("followers following public_gists public_repos", 0)
    return user(login, kind) | unset | counts | DATES


def app(slug):
    facts = {"slug": slug, "name": slug, "owner": user("github"), "description": None}
    rest = {"permissions": {}, "events": [], "external_url": WEB, "html_url": WEB}
    return facts | rest | ids("A", number_for(slug)) | DATES


REPOSITORY = (
    links(REPOSITORY_LINKS)
    | all_of(REPOSITORY_COUNTS, 0)
    | all_of("description homepage language mirror_url license", None)
    | all_of("fork disabled has_projects has_wiki has_pages has_discussions has_downloads", False)
    | DATES
)


def repository(repo):
    names = "name full_name default_branch clone_url private archived has_issues pushed_at"
    return (
        REPOSITORY
        | ids("R", repo.id)
        | {name: getattr(repo, name) for name in names.split()}
        | {"owner": user(repo.owner, repo.github.kind_of(repo.owner))}
        | {"html_url": f"{WEB}/{repo.full_name}"}
    )


def label(repo, name):
    known = repo.labels[name.lower()]
    rest = {"url": WEB, "description": "", "default": False}
    return known | ids("LA", known["id"]) | rest | all_of("archived_at archived_by", None)


def post(item, kind):
    counts = {name: sum(content == name for _, content in item.reactions) for name in REACTIONS}
    return ids(kind, item.id) | {
        "url": WEB,
        "user": user(item.author),
        "body": item.body,
        "created_at": item.created_at,
        "updated_at": item.updated_at,
        "author_association": "CONTRIBUTOR",
        "reactions": counts | {"url": WEB, "total_count": len(item.reactions)},
    }


def page_of(topic):
    kind = "pull" if isinstance(topic, Pull) else "issues"
    return f"{WEB}/{topic.repo.full_name}/{kind}/{topic.number}"


def _api_url(topic, kind):
    return f"{topic.repo.github.api_url}/repos/{topic.repo.full_name}/{kind}/{topic.number}"


def _topic(topic):
    return post(topic, "I") | {
        **{name: getattr(topic, name) for name in ("number", "title", "state", "closed_at")},
        **all_of("assignee milestone", None),
        "assignees": [],
        "locked": False,
        "labels": [label(topic.repo, name) for name in topic.labels],
        "html_url": page_of(topic),
    }


def issue(topic):
    shown = _topic(topic) | links("comments events labels repository")
    shown |= {"comments": len(topic.comments), "state_reason": topic.state_reason}
    return shown | ({"pull_request": links("diff html patch")} if isinstance(topic, Pull) else {})


def pull(pr):
    repo = repository(pr.repo)
    name = f"{pr.fork_owner or pr.author}/{pr.repo.name}"
    fork = repo | {"id": 1, "fork": True, "full_name": name, "pushed_at": pr.pushed_at}

    def end(ref, sha, repo):
        label = f"{repo['full_name'].partition('/')[0]}:{ref}"
        return {"ref": ref, "sha": sha, "repo": repo, "user": repo["owner"], "label": label}

    stack = pr.stack_base and {"base": {"ref": pr.stack_base, "sha": pr.repo.head_sha}}
    return _topic(pr) | {
        **links("comments commits diff issue patch review_comment review_comments statuses"),
        **hrefs("comments commits statuses html issue review_comments review_comment self"),
        "head": end(pr.branch, pr.head_sha, fork if pr.fork else repo),
        "base": end(pr.base, pr.base_sha, repo),
        "draft": pr.draft,
        "stack": stack,
        "auto_merge": None,
        "requested_reviewers": [user(login) for login in pr.reviewers],
        "merged_at": pr.closed_at if pr.merged else None,
        "merge_commit_sha": pr.merged_sha or pr.head_sha[::-1],
    }


def whole_pull(pr):
    files = pr.changes()
    mergeable = None if pr.computing or not pr.is_open else not pr.conflicts
    state = {None: "unknown", False: "dirty", True: "blocked" if pr.repo.protection else "clean"}
    return pull(pr) | {
        "additions": sum(file["additions"] for file in files),
        "deletions": sum(file["deletions"] for file in files),
        "changed_files": len(files),
        "commits": len(pr.commits),
        "comments": len(pr.comments),
        "review_comments": len(pr.review_comments),
        "mergeable": mergeable,
        "mergeable_state": "draft" if pr.draft else state[mergeable],
        "merged": pr.merged,
        "merged_by": user(pr.merged_by),
        "maintainer_can_modify": False,
    }


def comment(item):
    page = f"{page_of(item.issue)}#issuecomment-{item.id}"
    return post(item, "IC") | {"html_url": page, "issue_url": _api_url(item.issue, "issues")}


def review(pr, item):
    return post(item, "PRR") | {
        **hrefs("html pull_request"),
        "state": item.state,
        "commit_id": item.commit_id,
        "submitted_at": item.created_at,
        "html_url": f"{page_of(pr)}#pullrequestreview-{item.id}",
        "pull_request_url": _api_url(pr, "pulls"),
    }


def inline_comment(item):
    line = item.current_line
    return post(item, "PRRC") | {
        **hrefs("self html pull_request"),
        **({"in_reply_to_id": item.parent.id} if item.parent else {}),
        "pull_request_review_id": item.review.id,
        "path": item.path,
        "side": item.side,
        "line": line,
        "original_line": item.line,
        "start_line": line and item.start_line and item.start_line + line - item.line,
        "diff_hunk": "",
        "commit_id": item.pull.head_sha if line else item.review.commit_id,
        "original_commit_id": item.review.commit_id,
        "html_url": f"{page_of(item.pull)}#discussion_r{item.id}",
        "pull_request_url": _api_url(item.pull, "pulls"),
    }


def event(item):
    shown = ids("E", item["id"]) | all_of("commit_id commit_url performed_via_github_app", None)
    shown |= {"url": WEB, "actor": user(item["by"]), "event": item["event"]}
    if "label" in item:
        shown["label"] = {"name": item["label"], "color": "ededed"}
    if "rename" in item:
        shown["rename"] = item["rename"]
    if "reviewer" in item:
        shown |= {"review_requester": shown["actor"], "requested_reviewer": user(item["reviewer"])}
    return shown | {"created_at": item["at"]}


def reaction(login, content):
    shown = {"user": user(login), "content": content, "created_at": EPOCH}
    return shown | ids("REA", number_for(login + content))


def changed_file(file):
    return file | all_of("blob_url contents_url raw_url", WEB)


def commit(facts):
    who = {name: facts[name] for name in ("name", "email", "date")}
    name, _, host = facts["email"].partition("@")
    account = user(name.rpartition("+")[2]) if host.startswith("users.noreply.") else None
    inner = {"author": who, "committer": who, "message": facts["message"], "comment_count": 0}
    return links("html comments") | {
        "sha": facts["sha"],
        "node_id": f"C_{facts['sha']}",
        "commit": inner | {"url": WEB, "tree": {"sha": facts["tree"], "url": WEB}},
        "author": account,
        "committer": account,
        "parents": [{"sha": sha, "url": WEB} for sha in facts["parents"]],
    }

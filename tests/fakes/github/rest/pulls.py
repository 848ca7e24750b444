"""Pull requests and reviews."""

from tests.fakes.github import shapes
from tests.fakes.github.rest.issues import listed, title_of, update
from tests.fakes.github.routing import REPO, by_id, route, within_limit
from tests.fakes.github.topics import Refused, invalid

PULL = REPO + "/pulls/{pull_number}"
STATES = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}


@route("GET", REPO + "/pulls")
def pulls(call):
    owner, _, branch = call.query.get("head", "").lower().partition(":")
    matching = [
        pr
        for pr in listed(call, call.repo.pulls)
        if not branch
        or (owner, branch) == ((pr.author if pr.fork else pr.repo.owner).lower(), pr.branch.lower())
    ]
    return call.page(matching, shapes.pull)


@route("GET", PULL)
def pull(call):
    pr = call.pull
    if not call.accept.endswith("diff"):
        shown = shapes.whole_pull(pr)
        pr.computing = max(pr.computing - 1, 0)
        return shown
    diff = call.repo.git.run("diff", "-M", f"{pr.base_sha}...{pr.head_sha}")
    if len(pr.changes()) > 300 or diff.count(b"\n") > 20_000:
        problem = {"resource": "PullRequest", "field": "diff", "code": "too_large"}
        raise Refused(406, "Sorry, the diff exceeded the maximum size.", [problem])
    return diff


@route("POST", REPO + "/pulls", 201)
def create(call):
    repo, head, base = call.repo, call.json["head"].rpartition(":")[2], call.json["base"]
    for field, branch in (("head", head), ("base", base)):
        if branch not in repo.branches:
            raise Refused(422, "Validation Failed", [{"field": field, "code": "invalid"}])
    if any(
        pr.is_open and (pr.branch, pr.base, pr.fork) == (head, base, False) for pr in repo.pulls
    ):
        raise invalid(f"A pull request already exists for {repo.owner}:{head}.")
    if not repo.git.log(f"{repo.branches[base]}..{repo.branches[head]}"):
        raise invalid(f"No commits between {base} and {head}")
    how = {"branch": head, "base": base, "draft": call.json.get("draft", False)}
    body = within_limit(call.json.get("body"))
    return shapes.whole_pull(repo.open_pr(None, title_of(call), body, call.login, **how))


@route("PATCH", PULL)
def change(call):
    if call.pull.merged and call.json.get("state") == "open":
        raise invalid("state cannot be changed. The pull request has been merged.")
    return shapes.whole_pull(update(call, call.pull))


@route("GET", PULL + "/files")
def files(call):
    return call.page(call.pull.changes()[:3000], shapes.changed_file)


@route("GET", PULL + "/commits")
def commits(call):
    return call.page(call.pull.commits[:250], shapes.commit)


@route("GET", PULL + "/reviews")
def reviews(call):
    seen = [r for r in call.pull.reviews if r.state != "PENDING" or r.author == call.login]
    return call.page(seen, lambda review: shapes.review(call.pull, review))


@route("POST", PULL + "/reviews")
def review(call):
    pr, body, comments = call.pull, call.json.get("body", ""), call.json.get("comments", ())
    state, sha = STATES.get(call.json.get("event"), "PENDING"), call.json.get("commit_id")
    problems = {
        "User can only have one pending review per pull request": any(
            (review.state, review.author) == ("PENDING", call.login) for review in pr.reviews
        ),
        "Can not approve your own pull request": state == "APPROVED" and pr.author == call.login,
        "Body is required": state == "COMMENTED" and not body,
        "The commitOID is not part of the pull request": sha not in (None, pr.head_sha)
        and call.repo.git.resolve(sha) != sha,
    }
    if errors := [message for message, applies in problems.items() if applies]:
        raise Refused(422, "Unprocessable Entity", errors)
    for text in (body, *(comment["body"] for comment in comments)):
        within_limit(text)
    return shapes.review(pr, pr.review(body, state, call.login, comments, sha))


@route("PUT", PULL + "/reviews/{review_id}")
def edit_review(call):
    review = by_id(call.pull.reviews, call.parts["review_id"])
    review.edit(within_limit(call.json["body"]))
    return shapes.review(call.pull, review)


@route("GET", PULL + "/comments")
def comments(call):
    posts = sorted(call.pull.review_comments, key=lambda c: c.id)
    return call.page(posts, shapes.inline_comment)

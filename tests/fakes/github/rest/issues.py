"""Issues, comments, labels and reactions."""

from tests.fakes.github import shapes
from tests.fakes.github.routing import REPO, by_id, found, route, within_limit
from tests.fakes.github.topics import Refused, invalid

ISSUE = REPO + "/issues/{issue_number}"
COMMENT = REPO + "/issues/comments/{comment_id}"


def listed(call, topics):
    """By state, newest first unless asked otherwise."""
    topics = [topic for topic in topics if call.query.get("state", "open") in ("all", topic.state)]
    return topics if call.query.get("direction") == "asc" else topics[::-1]


def title_of(call):
    if not 0 < len(call.json["title"].strip()) <= 256:
        raise invalid("title is blank or too long (maximum is 256 characters)")
    return call.json["title"]


def update(call, topic):
    if "body" in call.json:
        topic.edit(within_limit(call.json["body"]))
    if "title" in call.json:
        topic.retitle(title_of(call), call.login)
    if topic.state != (state := call.json.get("state", topic.state)):
        if state == "closed":
            topic.close(call.login, call.json.get("state_reason", "completed"))
        else:
            topic.reopen(call.login)
    return topic


def _comments(call):
    comments = [comment for topic in call.repo.topics.values() for comment in topic.comments]
    return sorted(comments, key=lambda comment: comment.id)


def _text(call):
    if not call.json["body"].strip():
        raise invalid("body cannot be blank")
    return within_limit(call.json["body"])


def _label_name(name):
    if len(name) > 50:
        raise invalid("name is too long (maximum is 50 characters)")
    return name


def _labels(call):
    return [shapes.label(call.repo, name) for name in call.topic.labels]


@route("GET", REPO + "/issues")
def issues(call):
    wanted = set(filter(None, call.query.get("labels", "").lower().split(",")))
    creator = call.query.get("creator", "").lower()
    topics = [
        topic
        for topic in call.recent(listed(call, call.repo.topics.values()))
        if wanted <= {name.lower() for name in topic.labels}
        and creator in ("", (topic.author or "").lower())
    ]
    return call.page(topics, shapes.issue)


@route("GET", ISSUE)
def issue(call):
    return shapes.issue(call.topic)


@route("POST", REPO + "/issues", 201)
def create(call):
    if not call.repo.has_issues:
        raise Refused(410, "Issues are disabled for this repo")
    body, labels = within_limit(call.json.get("body")), call.json.get("labels", ())
    return shapes.issue(call.repo.open_issue(title_of(call), body, call.login, labels))


@route("PATCH", ISSUE)
def change(call):
    return shapes.issue(update(call, call.topic))


@route("GET", ISSUE + "/events")
def events(call):
    return call.page(call.topic.events, shapes.event)


@route("GET", REPO + "/issues/comments")
@route("GET", ISSUE + "/comments")
def comments(call):
    posts = call.topic.comments if "issue_number" in call.parts else _comments(call)
    return call.page(call.recent(posts), shapes.comment)


@route("POST", ISSUE + "/comments", 201)
def comment(call):
    return shapes.comment(call.topic.comment(_text(call), call.login))


@route("PATCH", COMMENT)
def edit_comment(call):
    (comment := by_id(_comments(call), call.parts["comment_id"])).edit(_text(call))
    return shapes.comment(comment)


@route("DELETE", COMMENT, 204)
def delete_comment(call):
    by_id(_comments(call), call.parts["comment_id"]).delete()


@route("GET", REPO + "/labels")
def labels(call):
    return call.page(list(call.repo.labels), lambda name: shapes.label(call.repo, name))


@route("POST", REPO + "/labels", 201)
def create_label(call):
    if (name := _label_name(call.json["name"])).lower() in call.repo.labels:
        problem = {"resource": "Label", "code": "already_exists", "field": "name"}
        raise Refused(422, "Validation Failed", [problem])
    return shapes.label(call.repo, call.repo.label(name, call.json.get("color", "ededed")))


@route("POST", ISSUE + "/labels")
def add_labels(call):
    call.topic.label(*map(_label_name, call.json["labels"]), by=call.login)
    return _labels(call)


@route("DELETE", ISSUE + "/labels/{name}")
def remove_label(call):
    name = found(call.repo.labels.get(call.parts["name"].lower()))["name"]
    if name not in call.topic.labels:
        raise Refused(404, "Label does not exist")
    call.topic.unlabel(name, call.login)
    return _labels(call)


def _reactable(call):
    if "issue_number" in call.parts:
        return call.topic
    inline = [comment for pull in call.repo.pulls for comment in pull.review_comments]
    return by_id(inline if "/pulls/" in call.path else _comments(call), call.parts["comment_id"])


def reactions(call):
    return call.page(_reactable(call).reactions, lambda pair: shapes.reaction(*pair))


def react(call):
    post, content = _reactable(call), call.json["content"]
    call.status = 200 if (call.login, content) in post.reactions else 201
    post.react(content, call.login)
    return shapes.reaction(call.login, content)


for _target in (ISSUE, COMMENT, REPO + "/pulls/comments/{comment_id}"):
    route("GET", _target + "/reactions")(reactions)
    route("POST", _target + "/reactions")(react)

"""Users, Apps, and the repositories that each can see."""

from datetime import UTC, datetime, timedelta

from tests.fakes.github import shapes
from tests.fakes.github.routing import REPO, found, route
from tests.fakes.github.topics import Refused

INSTALLATION = 77


def _as_user(call):
    if call.is_app:
        raise Refused(403, "Resource not accessible by integration")


def _owned(call, owner):
    return [repo for repo in call.github.repositories if repo.owner.lower() == owner.lower()]


@route("GET", "/user")
def me(call):
    _as_user(call)
    return shapes.profile(call.login)


@route("GET", "/users/{username}")
def account(call):
    return shapes.profile(name := call.parts["username"], call.github.kind_of(name))


@route("GET", "/orgs/{org}/repos")
def of_organisation(call):
    found(call.github.kind_of(call.parts["org"]) == "Organization" or None)
    return call.page(_owned(call, call.parts["org"]), shapes.repository)


@route("GET", "/users/{username}/repos")
def public(call):
    repos = [repo for repo in _owned(call, call.parts["username"]) if not repo.private]
    return call.page(repos, shapes.repository)


@route("GET", "/user/repos")
def mine(call):
    _as_user(call)
    hidden = {"private": False, "public": True}.get(call.query.get("visibility"))
    repos = [repo for repo in call.github.repositories if repo.private != hidden]
    return call.page(repos, shapes.repository)


@route("GET", "/installation/repositories")
def of_installation(call):
    if not call.is_app:
        raise Refused(403, "You must authenticate with an installation access token")
    repos = _owned(call, call.github.organisation)
    return call.wrapped_page("repositories", repos, shapes.repository)


@route("GET", "/app")
def app(call):
    return shapes.app(call.login.removesuffix("[bot]"))


@route("GET", "/orgs/{org}/installation")
@route("GET", "/users/{username}/installation")
def installation(call):
    (owner,) = call.parts.values()
    kind = "Organization" if "org" in call.parts else "User"
    found((owner.lower(), kind) == (call.github.organisation, call.github.kind_of(owner)) or None)
    return {
        **shapes.links("access_tokens html repositories"),
        **shapes.all_of("single_file_name suspended_by suspended_at", None),
        **shapes.all_of("id app_id target_id", INSTALLATION),
        **shapes.DATES,
        "app_slug": call.login.removesuffix("[bot]"),
        "account": None,
        "target_type": kind,
        "repository_selection": "all",
        "permissions": {},
        "events": [],
    }


@route("POST", "/app/installations/{installation_id}/access_tokens", 201)
def grant(call):
    found(int(call.parts["installation_id"]) == INSTALLATION or None)
    expires = datetime.now(UTC) + timedelta(hours=1)
    return {"token": call.github.grant(), "expires_at": expires.strftime("%Y-%m-%dT%H:%M:%SZ")}


@route("GET", REPO)
def repository(call):
    flags = {"merge": "merge_commit", "squash": "squash_merge", "rebase": "rebase_merge"}
    allowed = {f"allow_{flag}": name in call.repo.merge_methods for name, flag in flags.items()}
    return shapes.repository(call.repo) | allowed


@route("GET", REPO + "/collaborators/{username}/permission")
def permission(call):
    login, repo = call.parts["username"], call.repo
    roles = {call.github.login: "write"} | repo.permissions
    role = roles.get(login.lower(), "none" if repo.private else "read")
    level = {"maintain": "write", "triage": "read"}.get(role, role)
    user = shapes.user(login) | {"role_name": role}
    return {"permission": level, "role_name": role, "user": user}

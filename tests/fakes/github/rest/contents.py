"""Commits, branches and files."""

import base64

from tests.fakes.github import shapes
from tests.fakes.github.routing import REPO, found, route
from tests.fakes.github.shapes import WEB
from tests.fakes.github.topics import Refused


def _not_empty(call):
    if not call.repo.branches:
        raise Refused(409, "Git Repository is empty.")


def _ref(name, sha):
    target = {"type": "commit", "sha": sha, "url": WEB}
    return {"ref": name, "node_id": f"REF_{sha}", "url": WEB, "object": target}


def _entry(entry):
    git_url = f"{WEB}/git/{entry['type']}s/{entry['sha']}"
    return {
        "name": entry["path"].rpartition("/")[2],
        "path": entry["path"],
        "sha": entry["sha"],
        "size": entry.get("size", 0),
        **shapes.links("html download"),
        "git_url": git_url,
        "type": "file" if entry["type"] == "blob" else "dir",
        "_links": {"self": WEB, "git": git_url, "html": WEB},
    }


@route("GET", REPO + "/commits")
def history(call):
    _not_empty(call)
    sha = found(call.repo.git.resolve(call.query.get("sha", "HEAD")))
    commits = [c for c in call.repo.git.log(sha) if c["date"] >= call.query.get("since", "")]
    return call.page(commits[::-1], shapes.commit)


@route("GET", REPO + "/commits/{ref}")
def commit(call):
    _not_empty(call)
    if not (sha := call.repo.git.resolve(call.parts["ref"])):
        raise Refused(422, f"No commit found for SHA: {call.parts['ref']}")
    return shapes.commit(call.repo.git.log("-1", sha)[0])


@route("GET", REPO + "/compare/{basehead}")
def compare(call):
    git = call.repo.git
    base, head = (found(git.resolve(ref)) for ref in call.parts["basehead"].split("..."))
    common = found(git.merge_base(base, head))
    ahead, behind = git.log(f"{base}..{head}"), git.log(f"{head}..{base}")
    return shapes.links("html permalink diff patch") | {
        "status": ["identical", "ahead", "behind", "diverged"][bool(ahead) + 2 * bool(behind)],
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "base_commit": shapes.commit(git.log("-1", base)[0]),
        "merge_base_commit": shapes.commit(git.log("-1", common)[0]),
        "commits": [shapes.commit(commit) for commit in ahead[-250:]],
        "files": [shapes.changed_file(file) for file in git.changes(common, head)[:300]],
    }


@route("GET", REPO + "/git/trees/{tree_sha}")
def tree(call):
    _not_empty(call)
    entries = call.repo.git.tree(sha := call.commit("tree_sha")).values()
    shown = [entry for entry in entries if "recursive" in call.query or "/" not in entry["path"]]
    return {"sha": sha, "tree": shown, "truncated": False}


@route("GET", REPO + "/zipball/{ref}")
def archive(call):
    sha, repo = call.commit(), call.repo
    prefix = f"--prefix={repo.owner}-{repo.name}-{sha[:7]}/"
    call.redirect_to_storage(repo.git.run("archive", "--format=zip", prefix, sha))


@route("GET", REPO + "/contents/{path}")
def content(call):
    git, path = call.repo.git, call.parts["path"]
    tree = git.tree(found(git.resolve(call.query.get("ref", "HEAD"))))
    if not path or found(tree.get(path))["type"] == "tree":
        return [_entry(entry) for name, entry in tree.items() if name.rpartition("/")[0] == path]
    data = git.run("cat-file", "blob", tree[path]["sha"])
    if ".raw" in call.accept:
        return data
    if len(data) > 1 << 20:
        return _entry(tree[path]) | {"encoding": "none", "content": ""}
    return _entry(tree[path]) | {"encoding": "base64", "content": base64.encodebytes(data).decode()}


@route("PUT", REPO + "/contents/{path}")
def put_file(call):
    repo, path = call.repo, call.parts["path"]
    branch = call.json.get("branch", repo.default_branch)
    old = repo.git.tree(found(repo.branches.get(branch))).get(path)
    if path.startswith(".github/workflows/") and not call.github.workflow_scope:
        raise Refused(403, "Resource not accessible by personal access token")
    if old and "sha" not in call.json:
        raise Refused(422, 'Invalid request.\n\n"sha" wasn\'t supplied.')
    if old and call.json["sha"] != old["sha"]:
        raise Refused(409, f"{path} does not match {call.json['sha']}")
    files = {path: base64.b64decode(call.json["content"])}
    sha = repo.commit(files, call.json["message"], branch, call.login)
    call.status = 200 if old else 201
    return {"content": _entry(repo.git.tree(sha)[path]), "commit": {"sha": sha}}


@route("GET", REPO + "/git/ref/{ref}")
def ref(call):
    _not_empty(call)
    name = call.parts["ref"]
    return _ref(f"refs/{name}", found(call.repo.branches.get(name.removeprefix("heads/"))))


@route("POST", REPO + "/git/refs", 201)
def create_ref(call):
    _not_empty(call)
    name, sha = call.json["ref"], call.json["sha"]
    if (branch := name.removeprefix("refs/heads/")) in call.repo.branches:
        raise Refused(422, "Reference already exists")
    if call.repo.git.run("check-ref-format", name, check=False) is None:
        raise Refused(422, f"{name} is not a valid ref name.")
    if call.repo.git.resolve(sha) != sha:
        raise Refused(422, "Object does not exist")
    call.repo.set_branch(branch, sha)
    return _ref(name, sha)


@route("DELETE", REPO + "/git/refs/{ref}", 204)
def delete_ref(call):
    if (branch := call.parts["ref"].removeprefix("heads/")) not in call.repo.branches:
        raise Refused(422, "Reference does not exist")
    call.repo.delete_branch(branch)

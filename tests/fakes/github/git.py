"""A real bare repository. Its refs are never packed, so they are read and written as files."""

import os
import subprocess
import time
from functools import cache

ENV = {
    "PATH": os.environ["PATH"],
    "LC_ALL": "C",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}
CONFIG = """\
[core]
bare = true
fsync = none
[gc]
auto = 0
[receive]
autogc = false
hideRefs = refs/pull
[transfer]
hideRefs = refs/scratch
[fastimport]
unpackLimit = 0
[uploadpack]
allowAnySHA1InWant = true
allowFilter = true
[user]
name = GitHub
email = noreply@github.test
"""
STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}
LARGEST_PATCH = 350_000


class Link(str):
    """As a file's content, makes it a symbolic link to this target."""


class Executable(str):
    """As a file's content, makes it executable."""


def _data(content):
    content = content if isinstance(content, bytes) else content.encode()
    return b"data %d\n%s\n" % (len(content), content)


class Git:
    def __init__(self, path, default_branch):
        self.path = path
        for folder in ("objects/pack", "refs/heads"):
            (path / folder).mkdir(parents=True)
        (path / "HEAD").write_text(f"ref: refs/heads/{default_branch}\n")
        (path / "config").write_text(CONFIG)
        # These take SHAs, so their answers never change.
        for name in ("merge_base", "changes", "merged_tree", "log", "tree"):
            setattr(self, name, cache(getattr(self, name)))

    def run(self, *arguments, stdin=b"", check=True):
        """The output, or None on a failure that was not to be checked."""
        command = ["git", "--git-dir", self.path, *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, env=ENV)
        assert not (check and done.returncode), done.stderr.decode()
        return None if done.returncode else done.stdout

    def text(self, *arguments, **how):
        output = self.run(*arguments, **how)
        return None if output is None else output.decode(errors="replace").strip()

    def branches(self):
        root = self.path / "refs/heads"
        files = (path for path in root.rglob("*") if path.is_file() and path.suffix != ".lock")
        return {str(path.relative_to(root)): path.read_text().strip() for path in files}

    def set_ref(self, ref, sha):
        (path := self.path / ref).parent.mkdir(parents=True, exist_ok=True)
        (new := self.path / "new-ref").write_text(f"{sha}\n")
        new.replace(path)

    def resolve(self, ref):
        if sha := self.branches().get(ref):
            return sha
        return self.text(
            "rev-parse", "--verify", "--end-of-options", ref + "^{commit}", check=False
        )

    def commit(self, parent, files, message, login):
        """A new commit that no branch has yet. A file whose content is None is deleted."""
        who = f"{login} <{login}@users.noreply.github.test> {int(time.time())} +0000"
        script = [f"commit refs/scratch\nmark :1\ncommitter {who}\n".encode(), _data(message)]
        script.append(f"from {parent}\n".encode() if parent else b"")
        for path, content in files.items():
            if content is None:
                script.append(f"D {path}\n".encode())
            else:
                mode = {Link: 120000, Executable: 100755}.get(type(content), 100644)
                script += [f"M {mode} inline {path}\n".encode(), _data(content)]
        script.append(b"\nget-mark :1\n")
        return self.text("fast-import", "--quiet", "--force", stdin=b"".join(script))

    def commit_tree(self, tree, parents, message):
        flags = [flag for parent in parents for flag in ("-p", parent)]
        return self.text("commit-tree", tree, *flags, stdin=message.encode())

    def replay(self, onto, commits):
        """The commits, rebased."""
        for commit in commits:
            # A stand-in for `onto` whose merge base with the commit is that commit's parent.
            side = self.commit_tree(f"{onto}^{{tree}}", commit["parents"][:1], "side")
            tree = self.text("merge-tree", "--write-tree", side, commit["sha"])
            onto = self.commit_tree(tree, [onto], commit["message"])
        return onto

    def merge_base(self, one, other):
        return self.text("merge-base", one, other, check=False)

    def merged_tree(self, base, head):
        """None on a conflict."""
        return self.text("merge-tree", "--write-tree", base, head, check=False)

    def log(self, *range_):
        """Oldest first."""
        names = ("sha", "tree", "parents", "name", "email", "date", "message")
        form = "--format=%H%x01%T%x01%P%x01%an%x01%ae%x01%cI%x01%B"
        records = self.text("log", "-z", "--reverse", form, *range_).split("\0")
        commits = [dict(zip(names, item.split("\1"), strict=True)) for item in records if item]
        return [
            c | {"parents": c["parents"].split(), "message": c["message"].strip()} for c in commits
        ]

    def tree(self, sha):
        entries = {}
        for line in filter(None, self.text("ls-tree", "-r", "-t", "-l", "-z", sha).split("\0")):
            facts, path = line.split("\t", 1)
            mode, kind, blob, size = facts.split()
            entries[path] = {"path": path, "mode": mode, "type": kind, "sha": blob}
            entries[path] |= {"size": int(size)} if kind == "blob" else {}
        return entries

    def changes(self, base, head):
        """Each file that differs, as GitHub lists it."""
        output = self.run("diff", "-M", "--raw", "--no-abbrev", "-p", "-z", base, head)
        listing, _, diff = output.decode(errors="replace").partition("\0\0")
        fields, sections = iter(listing.split("\0")), iter(diff.split("\ndiff --git "))
        files = []
        for facts in filter(None, fields):
            *_, old, new, letter = facts.split()
            file = {"status": STATUSES[letter[0]], "sha": old if letter == "D" else new}
            file |= {"previous_filename": next(fields)} if letter[0] == "R" else {}
            section = next(sections)
            # Git shows a change of type as a deletion and an addition.
            section = next(sections) if letter == "T" else section
            _, start, rest = section.partition("\n@@ ")
            patch = (start + rest).removesuffix("\n")
            added, deleted = patch.count("\n+"), patch.count("\n-")
            file |= {"filename": next(fields), "additions": added, "deletions": deleted}
            file |= {"patch": patch[1:]} if 0 < len(patch) < LARGEST_PATCH else {}
            files.append(file | {"changes": added + deleted})
        return files

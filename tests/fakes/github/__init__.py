"""A stateful GitHub with real git repositories behind it.

A test acts as people do, through the plain (not async) verbs in `repository`, `pulls` and `topics`:

    repo = github.repository("web", files={"app.py": "..."})
    pr = repo.open_pr({"app.py": "..."}, by="stranger")
    pr.check("test", "failure", log="...")
    await until(lambda: pr.reviews)
"""

from tests.fakes.github import rest as rest
from tests.fakes.github.git import Executable, Link
from tests.fakes.github.server import TOKEN, FakeGitHub
from tests.fakes.github.topics import MAINTAINER

__all__ = ["MAINTAINER", "TOKEN", "Executable", "FakeGitHub", "Link"]

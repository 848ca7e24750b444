"""A repository, its CI and its project boards, with the verbs of the people who use them."""

import re
from dataclasses import dataclass, field

from tests.fakes.github.git import Git
from tests.fakes.github.pulls import Pull
from tests.fakes.github.topics import MAINTAINER, Issue, new_id, now

CLOSING = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:([\w./-]+))?#(\d+)", re.I)
ACTIONS = "github-actions"


@dataclass(eq=False)
class WorkflowRun:
    sha: str
    name: str
    branch: str
    conclusion: str | None = None
    """Set for a run that has no jobs to take it from."""
    id: int = field(default_factory=new_id)
    created_at: str = field(default_factory=now)


@dataclass(eq=False)
class CheckRun:
    sha: str
    name: str
    conclusion: str | None
    app: str
    run: WorkflowRun | None
    log: str
    summary: str | None
    id: int = field(default_factory=new_id)


@dataclass(eq=False)
class Repository:
    github: object = field(repr=False)
    owner: str
    name: str
    default_branch: str = "main"
    private: bool = True
    archived: bool = False
    has_issues: bool = True
    merge_methods: tuple = ("merge", "squash", "rebase")
    ruleset_methods: tuple | None = None
    merge_queue: bool = False
    protection: str | None = None
    """An unmet branch rule: the message with which merges are refused."""
    ci: dict = field(default_factory=dict)
    """Checks, by name, that every new head of a pull request gets at once."""
    permissions: dict = field(default_factory=lambda: {MAINTAINER: "admin"})

    def __post_init__(self):
        self.id = new_id()
        self.git = Git(self.github.root / f"{self.id}.git", self.default_branch)
        self.created_at = self.pushed_at = now()
        self.topics, self.labels, self.branches, self.statuses = {}, {}, {}, {}
        self.check_runs, self.workflow_runs, self.old_names = [], [], []
        self.merges = []
        """Each merge as number, head SHA and base branch."""
        self.pushes = []
        """Each branch that git moved over HTTP, as branch, old SHA, new SHA and whether forced."""

    @property
    def full_name(self):
        return f"{self.owner}/{self.name}"

    @property
    def clone_url(self):
        return f"{self.github.url}/{self.full_name}.git"

    @property
    def pulls(self):
        return [topic for topic in self.topics.values() if isinstance(topic, Pull)]

    @property
    def issues(self):
        return [topic for topic in self.topics.values() if not isinstance(topic, Pull)]

    @property
    def head_sha(self):
        return self.branches.get(self.default_branch)

    def rename(self, name):
        self.old_names.append(self.full_name.lower())
        self.name = name

    def read(self, path, ref=None):
        """A file's text, or None."""
        content = self.git.run("cat-file", "blob", f"{ref or 'HEAD'}:{path}", check=False)
        return None if content is None else content.decode()

    def paths(self, ref=None):
        tree = self.git.tree(self.git.resolve(ref or self.default_branch))
        return [path for path, entry in tree.items() if entry["type"] == "blob"]

    def commit(self, files, message="Change files", branch=None, by=MAINTAINER):
        """A new branch starts from the default one. A file whose content is None is deleted."""
        branch = branch or self.default_branch
        sha = self.git.commit(self.branches.get(branch, self.head_sha), files, message, by)
        self.set_branch(branch, sha)
        return sha

    def set_branch(self, branch, sha=None):
        self.branches[branch] = sha = sha or self.head_sha
        self.git.set_ref(f"refs/heads/{branch}", sha)
        self.refresh_pulls()

    def delete_branch(self, branch):
        self.git.run("update-ref", "-d", f"refs/heads/{branch}")
        del self.branches[branch]
        self.refresh_pulls()

    def received_push(self):
        before, self.branches = self.branches, self.git.branches()
        for branch in before | self.branches:
            if (old := before.get(branch)) != (new := self.branches.get(branch)):
                forced = bool(old and new and self.git.merge_base(old, new) != old)
                self.pushes.append((branch, old, new, forced))
        self.refresh_pulls()

    def refresh_pulls(self):
        self.pushed_at = now()
        for pull in [pull for pull in self.pulls if pull.is_open]:
            head = pull.head_sha if pull.fork else self.branches.get(pull.branch)
            pull.base_sha = self.branches.get(pull.base, pull.base_sha)
            if not head or pull.base not in self.branches:
                pull.close(reason=None)
            elif head != pull.head_sha and not pull.lagging:
                pull.follow(head)

    def label(self, name, colour="ededed"):
        """The label's own spelling. Using an unknown one creates it."""
        label = {"id": new_id(), "name": name, "color": colour}
        return self.labels.setdefault(name.lower(), label)["name"]

    def open_issue(self, title="Something is wrong", body=None, by=MAINTAINER, labels=()):
        return self._add(Issue, labels, title=title, body=body, author=by)

    def open_pr(
        self, files=None, title="A change", body=None, by=MAINTAINER, labels=(), branch=None, **how
    ):
        """Commits `files`, or takes an existing `branch`. `how`: base, draft, fork."""
        base = how.setdefault("base", self.default_branch)
        branch = branch or f"change-{len(self.topics) + 1}"
        sha = None if how.get("fork") else self.branches.get(branch)
        if files or not sha:
            files = files or {f"{branch}.txt": f"{title}\n"}
            sha = self.git.commit(sha or self.branches[base], files, title, by)
            if not how.get("fork"):
                self.set_branch(branch, sha)
        pull = self._add(Pull, labels, title=title, body=body, author=by, branch=branch, **how)
        pull.base_sha = self.branches[base]
        pull.follow(sha)
        return pull

    def _add(self, kind, labels, **fields):
        number = len(self.topics) + 1
        self.topics[number] = topic = kind(repo=self, number=number, **fields)
        topic.label(*labels, by=topic.author)
        return topic

    def close_named(self, texts, by):
        for name, number in CLOSING.findall("\n".join(texts)):
            repo = self.github.find(name) if name else self
            if repo and (topic := repo.topics.get(int(number))) and topic.is_open:
                topic.close(by)

    def workflow_run(self, sha, name="CI", conclusion=None):
        """Starts a new run, whose jobs are then listed beside those of earlier runs."""
        branch = next((b for b, tip in self.branches.items() if tip == sha), self.default_branch)
        self.workflow_runs.append(run := WorkflowRun(sha, name, branch, conclusion))
        return run

    def check(
        self, sha, name, conclusion="success", *, log="", summary=None, app=ACTIONS, workflow="CI"
    ):
        """Adds a job to the workflow's latest run, or runs it again. It may be "pending"."""
        run = None
        if app == ACTIONS:
            runs = [run for run in self.workflow_runs if (run.sha, run.name) == (sha, workflow)]
            run = runs[-1] if runs else self.workflow_run(sha, workflow)
        same = (sha, name, app, run)
        self.check_runs = [c for c in self.check_runs if (c.sha, c.name, c.app, c.run) != same]
        conclusion = None if conclusion == "pending" else conclusion
        self.check_runs.append(check := CheckRun(sha, name, conclusion, app, run, log, summary))
        return check

    def status(self, sha, context, state="success", description=None):
        status = {"id": new_id(), "context": context, "state": state, "description": description}
        self.statuses.setdefault(sha, {})[context] = status


@dataclass(eq=False)
class Card:
    topic: Issue | None
    """None for a draft."""
    status: str | None
    archived: bool = False
    id: int = field(default_factory=new_id)
    updated_at: str = field(default_factory=now)

    def move(self, status):
        self.status, self.updated_at = status, now()


@dataclass(eq=False)
class Board:
    owner: str
    number: int
    statuses: tuple
    cards: list = field(default_factory=list)

    def add(self, topic, status=None):
        self.cards.append(card := Card(topic, status))
        return card

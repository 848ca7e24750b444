"""Pull requests and their reviews, with the verbs of the people who make them."""

import re
from dataclasses import dataclass, field

from tests.fakes.github.topics import MAINTAINER, Issue, Post, Refused, now


def hunk_of(patch, side, line):
    """The index of the hunk that shows a line, or None."""
    headers = re.findall(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", patch, re.MULTILINE)
    for index, header in enumerate(headers):
        start, count = header[:2] if side == "LEFT" else header[2:]
        if int(start) <= line < int(start) + int(count or 1):
            return index
    return None


@dataclass(eq=False, kw_only=True)
class Review(Post):
    state: str
    commit_id: str
    comments: list = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class InlineComment(Post):
    pull: "Pull" = field(repr=False)
    review: Review = field(repr=False)
    path: str
    line: int
    side: str = "RIGHT"
    start_line: int | None = None
    start_side: str | None = None
    parent: "InlineComment | None" = field(default=None, repr=False)
    resolved_by: str | None = None

    @property
    def resolved(self):
        return self.resolved_by is not None

    @property
    def replies(self):
        return [comment for comment in self.pull.review_comments if comment.parent is self]

    @property
    def current_line(self):
        """Where the line is at the head, or None once it was changed."""
        if self.side == "LEFT" or self.review.commit_id == self.pull.head_sha:
            return self.line
        changes = self.pull.repo.git.changes(self.review.commit_id, self.pull.head_sha)
        patch = next((c.get("patch", "") for c in changes if c["filename"] == self.path), "")
        old = new = 0
        for row in patch.split("\n") if patch else ():
            if header := re.match(r"@@ -(\d+)\S* \+(\d+)", row):
                if int(header[1]) > self.line:
                    break
                old, new = int(header[1]), int(header[2])
            elif old == self.line and row[0] in " -":
                return new if row[0] == " " else None
            else:
                old, new = old + (row[0] in " -"), new + (row[0] in " +")
        return self.line + new - old

    def reply(self, body, by=MAINTAINER):
        review = self.pull.review("", by=by, commit_id=self.review.commit_id)
        where = {"pull": self.pull, "path": self.path, "line": self.line, "side": self.side}
        reply = InlineComment(author=by, body=body, review=review, parent=self, **where)
        review.comments.append(reply)
        return reply

    def resolve(self, by=MAINTAINER):
        self.resolved_by = by


@dataclass(eq=False, kw_only=True)
class Pull(Issue):
    branch: str
    base: str
    head_sha: str = ""
    base_sha: str = ""
    draft: bool = False
    fork: bool = False
    fork_owner: str | None = None
    """Unset, the author."""
    pushed_at: str = field(default_factory=now)
    stack_base: str | None = None
    computing: int = 0
    """For this many more reads, `mergeable` is null."""
    lagging: bool = False
    """While set, the head stays where it is when the branch moves."""
    queued: bool = False
    merged_sha: str | None = None
    merged_by: str | None = None
    merge_method: str | None = None
    reviewers: list = field(default_factory=list)
    reviews: list = field(default_factory=list)

    @property
    def merged(self):
        return self.merged_sha is not None

    @property
    def review_comments(self):
        return [comment for review in self.reviews for comment in review.comments]

    @property
    def commits(self):
        return self.repo.git.log(f"{self.base_sha}..{self.head_sha}")

    @property
    def conflicts(self):
        git = self.repo.git
        is_ahead = git.merge_base(self.base_sha, self.head_sha) == self.base_sha
        return not is_ahead and not git.merged_tree(self.base_sha, self.head_sha)

    def changes(self, sha=None):
        git, sha = self.repo.git, sha or self.head_sha
        return git.changes(git.merge_base(self.base_sha, sha), sha)

    @property
    def changed_paths(self):
        return [file["filename"] for file in self.changes()]

    def read(self, path):
        return self.repo.read(path, self.head_sha)

    def push(self, files=None, message="Another commit", by=None, *, force=False):
        """With `force`, one commit on the base's tip replaces all the others."""
        files = {"notes.txt": f"After {self.head_sha}\n"} if files is None else files
        parent = self.base_sha if force else self.head_sha
        return self._move(self.repo.git.commit(parent, files, message, by or self.author))

    def rebase(self):
        return self._move(self.repo.git.replay(self.base_sha, self.commits))

    def _move(self, sha):
        if self.fork:
            self.follow(sha)
        else:
            self.repo.set_branch(self.branch, sha)
        return sha

    def follow(self, sha):
        self.head_sha = sha
        self.updated_at = self.pushed_at = now()
        self.queued = False
        self.repo.git.set_ref(f"refs/pull/{self.number}/head", sha)
        for name, conclusion in self.repo.ci.items():
            self.check(name, conclusion)

    def catch_up(self):
        self.lagging = False
        self.repo.refresh_pulls()

    def retarget(self, base):
        self.base, self.base_sha, self.updated_at = base, self.repo.branches[base], now()
        self.queued = False

    def reopen(self, by=MAINTAINER):
        super().reopen(by)
        self.repo.refresh_pulls()

    def ready(self):
        self.draft, self.updated_at = False, now()

    def request_review(self, login=None, by=MAINTAINER):
        self.reviewers.append(login := login or self.repo.github.login)
        self.record("review_requested", by, reviewer=login)

    def check(self, name, conclusion="success", **how):
        return self.repo.check(self.head_sha, name, conclusion, **how)

    def status(self, context, state="success", description=None):
        self.repo.status(self.head_sha, context, state, description)

    def review(self, body="", state="COMMENTED", by=MAINTAINER, comments=(), commit_id=None):
        """Each of `comments` is a dict of path, line and body, and perhaps side and start_line."""
        review = Review(author=by, body=body, state=state, commit_id=commit_id or self.head_sha)
        for fields in comments:
            review.comments.append(InlineComment(pull=self, review=review, author=by, **fields))
            self._check_anchor(review.comments[-1])
        self.reviews.append(review)
        self.reviewers = [login for login in self.reviewers if login != by]
        self.updated_at = now()
        return review

    def review_comment(self, path, line, body, by=MAINTAINER):
        return self.review(by=by, comments=[{"path": path, "line": line, "body": body}]).comments[0]

    def _check_anchor(self, comment):
        files = self.changes(comment.review.commit_id)
        file = next((file for file in files if file["filename"] == comment.path), None)
        if not file:
            raise Refused(422, "Unprocessable Entity", ["Path could not be resolved"])
        patch, start = file.get("patch", ""), comment.start_line
        if (hunk := hunk_of(patch, comment.side, comment.line)) is None:
            raise Refused(422, "Unprocessable Entity", ["Line could not be resolved"])
        if start and (start >= comment.line or hunk_of(patch, comment.start_side, start) != hunk):
            problem = "start line must precede the end line and be part of the same hunk"
            raise Refused(422, "Unprocessable Entity", [problem])

    def stack_on(self, beneath):
        """Joins a stack above the pull request whose branch is this one's base."""
        self.stack_base = beneath.stack_base = beneath.stack_base or beneath.base

    def merge(self, method="merge", by=MAINTAINER):
        """Also what a merge queue does in the end."""
        repo, git, commits = self.repo, self.repo.git, self.commits
        if method == "rebase":
            sha = git.replay(self.base_sha, commits)
        else:
            parents = [self.base_sha, self.head_sha][: 2 if method == "merge" else 1]
            tree = git.merged_tree(self.base_sha, self.head_sha)
            sha = git.commit_tree(tree, parents, f"{self.title} (#{self.number})")
        self.close(by, reason=None)
        self.merged_sha, self.merged_by, self.merge_method = sha, by, method
        self.queued = False
        repo.merges.append((self.number, self.head_sha, self.base))
        repo.set_branch(self.base, sha)
        if self.base == repo.default_branch:
            repo.close_named([self.title, self.body or "", *(c["message"] for c in commits)], by)
        for above in repo.pulls:
            if above.is_open and above.base == self.branch and not self.fork:
                above.retarget(self.base)
        return sha

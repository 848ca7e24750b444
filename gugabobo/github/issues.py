"""Issues, and the comments, labels and reactions that pull requests share with them."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Literal
from urllib.parse import quote

from gugabobo.github.errors import Missing, Rejected
from gugabobo.github.models import Comment, Issue, IssueEvent, Reaction
from gugabobo.github.verbs import Verbs, timestamp

Reactable = Literal["issue", "comment", "review_comment"]
REACTABLE = {"issue": "issues", "comment": "issues/comments", "review_comment": "pulls/comments"}
LAST_EDITED = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) {
    ... on Issue { lastEditedAt }
    ... on PullRequest { lastEditedAt }
  } }
}"""


class IssueVerbs(Verbs):
    async def issues(
        self,
        *,
        state: Literal["open", "closed", "all"] = "open",
        labels: Sequence[str] = (),
        creator: str | None = None,
        since: datetime | None = None,
        with_pulls: bool = False,
    ) -> list[Issue]:
        """Oldest first. Each has all of `labels`, and was last updated at or after `since`."""
        query = {
            "state": state,
            "labels": ",".join(labels) or None,
            "creator": creator,
            "since": timestamp(since),
            "direction": "asc",
        }
        found = await self._all(Issue, "/issues", query)
        return [issue for issue in found if with_pulls or not issue.is_pull]

    async def issue(self, number: int) -> Issue:
        """A pull request's number works too: see `Issue.is_pull`."""
        return await self._numbered(Issue, "/issues", number, "github.no_such_issue")

    async def create_issue(self, title: str, body: str, labels: Sequence[str] = ()) -> Issue:
        made = await self._write("POST", "/issues", title=title, body=body, labels=list(labels))
        return Issue.model_validate(made)

    async def update_issue(
        self,
        number: int,
        *,
        title: str | None = None,
        body: str | None = None,
        state: Literal["open", "closed"] | None = None,
        reason: Literal["completed", "not_planned", "reopened"] | None = None,
    ) -> Issue:
        changed = await self._write(
            "PATCH", f"/issues/{number}", title=title, body=body, state=state, state_reason=reason
        )
        return Issue.model_validate(changed)

    async def comments(
        self, number: int | None = None, *, since: datetime | None = None
    ) -> list[Comment]:
        """Oldest first, of one issue or pull request or of the whole repository.

        Asking again is free only with the same `since`, so move it only when something is new.
        """
        path = f"/issues/{number}/comments" if number else "/issues/comments"
        return await self._all(Comment, path, {"since": timestamp(since)})

    async def comment(self, number: int, body: str) -> Comment:
        made = await self._write("POST", f"/issues/{number}/comments", body=body)
        return Comment.model_validate(made)

    async def edit_comment(self, comment_id: int, body: str) -> Comment:
        changed = await self._write("PATCH", f"/issues/comments/{comment_id}", body=body)
        return Comment.model_validate(changed)

    async def delete_comment(self, comment_id: int) -> None:
        with suppress(Missing):
            await self._write("DELETE", f"/issues/comments/{comment_id}")

    async def events(self, number: int) -> list[IssueEvent]:
        """Oldest first."""
        return await self._all(IssueEvent, f"/issues/{number}/events")

    async def last_edited(self, number: int) -> datetime | None:
        """When the body or the title was last changed. REST has an event only for the title."""
        data = await self._api.graphql(LAST_EDITED, owner=self.owner, name=self.name, number=number)
        edits = [item.created_at for item in await self.events(number) if item.event == "renamed"]
        if moment := data["repository"]["issueOrPullRequest"]["lastEditedAt"]:
            edits.append(datetime.fromisoformat(moment))
        return max(edits, default=None)

    async def labels(self) -> list[str]:
        return [label["name"] for label in await self._api.pages(f"{self._root}/labels")]

    async def ensure_label(self, name: str, colour: str = "ededed", description: str = "") -> None:
        if name.casefold() in map(str.casefold, await self.labels()):
            return
        try:
            await self._write("POST", "/labels", name=name, color=colour, description=description)
        except Rejected as error:
            if "already_exists" not in error.message:
                raise

    async def add_labels(self, number: int, *names: str) -> None:
        if names:
            await self._write("POST", f"/issues/{number}/labels", labels=names)

    async def remove_label(self, number: int, name: str) -> bool:
        """False if it was not there."""
        try:
            await self._write("DELETE", f"/issues/{number}/labels/{quote(name, safe='')}")
        except Missing:
            return False
        return True

    async def reactions(self, kind: Reactable, target: int) -> list[Reaction]:
        """`target` is an issue's or pull request's number, or a comment's id."""
        return await self._all(Reaction, f"/{REACTABLE[kind]}/{target}/reactions")

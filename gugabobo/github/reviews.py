"""Reviews, their inline comments and their threads."""

from collections.abc import Sequence
from typing import Any

from gugabobo.github.models import NewComment, Reaction, Review, ReviewComment, Thread
from gugabobo.github.verbs import Verbs, rest_login

THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        id path line isResolved isOutdated resolvedBy { login }
        opening: comments(first: 1) {
          nodes { reactions(first: 100, content: THUMBS_DOWN) { nodes { user { login } } } }
        }
        comments(first: 100) { nodes { fullDatabaseId body author { __typename login } } }
      }
    }
  } }
}"""
RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"
REVIEW_REACTIONS = """
query($id: ID!) { node(id: $id) {
  ... on PullRequestReview { reactions(first: 100) { nodes { content user { login } } } }
} }"""
REST_SPELLING = {"THUMBS_UP": "+1", "THUMBS_DOWN": "-1"}


class ReviewVerbs(Verbs):
    async def reviews(self, number: int) -> list[Review]:
        """Oldest first."""
        return await self._all(Review, f"/pulls/{number}/reviews")

    async def review_comments(self, number: int) -> list[ReviewComment]:
        """Oldest first."""
        return await self._all(ReviewComment, f"/pulls/{number}/comments")

    async def create_review(
        self, number: int, sha: str, body: str, comments: Sequence[NewComment] = ()
    ) -> Review:
        """A COMMENT review. One anchor outside the diff has it all `Rejected` with 422."""
        made = await self._write(
            "POST",
            f"/pulls/{number}/reviews",
            commit_id=sha,
            body=body,
            event="COMMENT",
            comments=[_anchored(comment) for comment in comments],
        )
        return Review.model_validate(made)

    async def approve(self, number: int, sha: str, body: str) -> Review:
        """GitHub refuses it on the account's own pull request."""
        path = f"/pulls/{number}/reviews"
        made = await self._write("POST", path, commit_id=sha, body=body, event="APPROVE")
        return Review.model_validate(made)

    async def edit_review(self, number: int, review_id: int, body: str) -> Review:
        changed = await self._write("PUT", f"/pulls/{number}/reviews/{review_id}", body=body)
        return Review.model_validate(changed)

    async def threads(self, number: int) -> list[Thread]:
        """Each with its first hundred comments. Unlike REST, asking again is never free."""
        found: list[Thread] = []
        after = None
        while True:
            data = await self._api.graphql(
                THREADS, owner=self.owner, name=self.name, number=number, after=after
            )
            page = data["repository"]["pullRequest"]["reviewThreads"]
            found += [_thread(node) for node in page["nodes"] if node["comments"]["nodes"]]
            if not page["pageInfo"]["hasNextPage"]:
                return found
            after = page["pageInfo"]["endCursor"]

    async def resolve_thread(self, thread_id: str) -> None:
        await self._api.graphql(RESOLVE, id=thread_id)

    async def review_reactions(self, review_node_id: str) -> list[Reaction]:
        data = await self._api.graphql(REVIEW_REACTIONS, id=review_node_id)
        return [
            Reaction(
                content=REST_SPELLING.get(node["content"], node["content"].lower()),
                author=rest_login(node["user"]),
            )
            for node in data["node"]["reactions"]["nodes"]
        ]


def _anchored(comment: NewComment) -> dict[str, object]:
    fields = comment.model_dump(exclude={"start_line"})
    if comment.start_line in (None, comment.line):
        return fields
    return fields | {"start_line": comment.start_line, "start_side": comment.side}


def _thread(node: dict[str, Any]) -> Thread:
    comments = [
        {"id": item["fullDatabaseId"], "body": item["body"], "author": rest_login(item["author"])}
        for item in node["comments"]["nodes"]
    ]
    reactions = node["opening"]["nodes"][0]["reactions"]["nodes"]
    return Thread.model_validate(
        node
        | {
            "resolved": node["isResolved"],
            "resolved_by": node["resolvedBy"] and rest_login(node["resolvedBy"]),
            "outdated": node["isOutdated"],
            "comments": comments,
            "thumbs_down": [rest_login(reaction["user"]) for reaction in reactions],
        }
    )

"""A Projects board: its items, and the status of each."""

from typing import TYPE_CHECKING, Any

from gugabobo.errors import NotFound
from gugabobo.github.errors import Missing
from gugabobo.github.models import ProjectItem

if TYPE_CHECKING:
    from gugabobo.github.transport import Transport

ITEMS = """
query($owner: String!, $number: Int!, $field: String!, $after: String) {
  repositoryOwner(login: $owner) { ... on ProjectV2Owner { projectV2(number: $number) {
    items(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        id isArchived updatedAt
        fieldValueByName(name: $field) { ... on ProjectV2ItemFieldSingleSelectValue { name } }
        content {
          __typename
          ... on Issue { number title closed repository { nameWithOwner } }
          ... on PullRequest { number title closed repository { nameWithOwner } }
        }
      }
    }
  } } }
}"""
FIELD = """
query($owner: String!, $number: Int!, $field: String!) {
  repositoryOwner(login: $owner) { ... on ProjectV2Owner { projectV2(number: $number) {
    id
    field(name: $field) { ... on ProjectV2SingleSelectField { id options { id name } } }
  } } }
}"""
MOVE = """
mutation($project: ID!, $item: ID!, $field: ID!, $option: String!) {
  updateProjectV2ItemFieldValue(input: {
    projectId: $project, itemId: $item, fieldId: $field, value: {singleSelectOptionId: $option}
  }) { projectV2Item { id } }
}"""


class Project:
    """Statuses are matched in any letter case."""

    def __init__(self, api: "Transport", owner: str, number: int, field: str) -> None:
        self._api = api
        self._where = {"owner": owner, "number": number, "field": field}

    async def items(self, status: str | None = None) -> list[ProjectItem]:
        """In the board's order, without drafts, archived items and those the token cannot see."""
        found: list[ProjectItem] = []
        after = None
        while True:
            page = (await self._ask(ITEMS, after=after))["items"]
            found += filter(None, map(_item, page["nodes"]))
            if not page["pageInfo"]["hasNextPage"]:
                break
            after = page["pageInfo"]["endCursor"]
        if status is None:
            return found
        return [item for item in found if (item.status or "").casefold() == status.casefold()]

    async def require(self, *statuses: str) -> None:
        """Call it after `items`: GitHub misses a field in the same way as a whole Project."""
        try:
            field = (await self._ask(FIELD))["field"]
        except Missing:
            field = None
        for status in statuses:
            self._option(field, status)

    async def move(self, item_id: str, status: str) -> None:
        project = await self._ask(FIELD)
        option = self._option(project["field"], status)
        ids = {"project": project["id"], "field": project["field"]["id"]}
        await self._api.graphql(MOVE, item=item_id, option=option, **ids)

    def _option(self, field: dict[str, Any] | None, status: str) -> str:
        if not field:
            raise NotFound("github.no_field", **self._where)
        options = field["options"]
        for option in options:
            if option["name"].casefold() == status.casefold():
                return str(option["id"])
        known = ", ".join(option["name"] for option in options)
        raise NotFound("github.no_status", status=status, known=known, **self._where)

    async def _ask(self, query: str, **more: object) -> Any:
        owner = (await self._api.graphql(query, **self._where, **more))["repositoryOwner"]
        if not (owner and owner["projectV2"]):
            raise NotFound("github.no_project", **self._where)
        return owner["projectV2"]


def _item(node: dict[str, Any] | None) -> ProjectItem | None:
    if not node or node["isArchived"] or "number" not in (content := node["content"] or {}):
        return None
    return ProjectItem(
        id=node["id"],
        status=(node["fieldValueByName"] or {}).get("name"),
        repository=content["repository"]["nameWithOwner"],
        number=content["number"],
        title=content["title"],
        is_pull=content["__typename"] == "PullRequest",
        is_open=not content["closed"],
        updated_at=node["updatedAt"],
    )

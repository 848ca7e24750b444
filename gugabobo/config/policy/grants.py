"""What a task may publish. Reading and checkout are always allowed."""

from enum import StrEnum
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

from gugabobo.config.policy.base import Mistake, unknown


class Grant(StrEnum):
    COMMENT = "comment"
    OPEN_ISSUE = "open-issue"
    LABEL = "label"
    PUSH = "push"
    OPEN_PR = "open-pr"  # with the new branch that the pull request needs
    APPROVE = "approve"
    MERGE = "merge"  # only ever by asking an owner


ALL = frozenset(Grant)
DEFAULT = frozenset({Grant.COMMENT})
WRITES_CODE = frozenset({Grant.PUSH, Grant.OPEN_PR})
SPELLINGS: dict[str, Grant | None] = {grant.value: grant for grant in Grant} | {
    "comment_issues": Grant.COMMENT,
    "gh-issue": Grant.OPEN_ISSUE,
    "commit": Grant.PUSH,
    "push_branch": Grant.PUSH,
    "create_pr": Grant.OPEN_PR,
    "read_issues": None,
    "checkout_repo": None,
}


def _read(words: object) -> frozenset[Grant]:
    if not isinstance(words, list | tuple | set | frozenset):
        raise Mistake("policy.expected_list")
    grants = set()
    for word in words:
        if (spelling := str(word).strip().lower()) not in SPELLINGS:
            raise unknown("policy.unknown_value", word, SPELLINGS)
        grants.add(SPELLINGS[spelling])
    return frozenset(grant for grant in grants if grant)


def names(grants: frozenset[Grant]) -> list[str]:
    return [grant.value for grant in Grant if grant in grants]


Grants = Annotated[
    frozenset[Grant],
    BeforeValidator(_read),
    PlainSerializer(names),
    WithJsonSchema({"type": "array", "items": {"enum": list(SPELLINGS)}}),
]

"""From what a person calls a pull request to its record, importing it if it has none."""

import re
import unicodedata
from dataclasses import dataclass

from sqlalchemy import func, select

from gugabobo.config import Settings
from gugabobo.config.policy import Policy
from gugabobo.db import Tx
from gugabobo.errors import NotFound, Refusal
from gugabobo.github import Missing, links
from gugabobo.policy import current
from gugabobo.releases import cards, outcomes, pulls
from gugabobo.releases.tables import PullRequest, PullStatus
from gugabobo.services import Services

PATTERN = (
    rf"(?:{links.REPOSITORY}(?:\s*#|/pull/)|(?:pr\s*)?#?)(?P<number>[0-9]{{1,9}})"
    rf"(?P<tail>{links.TAIL})"
    r"(?:\s*@\s*(?P<sha>[0-9a-f]{7,64}))?"
)


@dataclass(frozen=True)
class Reference:
    number: int
    repo: str | None = None
    sha: str | None = None

    @classmethod
    def parse(cls, words: str) -> "Reference":
        """`15`, `owner/repo#15` or a link, perhaps followed by `@1a2b3c4`."""
        plain = unicodedata.normalize("NFKC", words).strip()
        found = re.fullmatch(PATTERN, plain, re.IGNORECASE)
        if not found or (found["tail"] and "/pull/" not in plain.lower()):
            raise Refusal("releases.bad_reference", words=words)
        return cls(int(found["number"]), found["repo"], found["sha"] and found["sha"].lower())


def named_repositories(settings: Settings, policy: Policy) -> set[str]:
    """Those that the settings or the policy name one by one, in lower case."""
    names = {*settings.github_issue_auto_fix_repositories, *policy.rules.repos}
    if settings.own_repository:
        names.add(settings.own_repository)
    return {name.lower() for name in names}


def require_managed(services: Services, repo: str) -> None:
    in_organization = (
        repo.lower().partition("/")[0] == services.settings.github_organization.lower()
    )
    if not in_organization and repo.lower() not in named_repositories(
        services.settings, current(services)
    ):
        raise Refusal("releases.not_managed", repo=repo)


def tracked(tx: Tx, reference: Reference) -> list[PullRequest]:
    """Those still open, if there are any."""
    match = select(PullRequest).filter_by(number=reference.number)
    if reference.repo:
        match = match.where(func.lower(PullRequest.repo) == reference.repo.lower())
    found = list(tx.scalars(match))
    return [pull for pull in found if pull.status == PullStatus.OPEN] or found


async def _repository_of(services: Services, reference: Reference) -> str:
    if reference.repo:
        return reference.repo
    known = await services.db.read(tracked, reference)
    names = [pull.repo for pull in known if pull.status == PullStatus.OPEN]
    for name in () if names else sorted(named_repositories(services.settings, current(services))):
        try:
            pull = await services.github.repo(name).pull(reference.number)
        except Missing:
            continue
        names += [pull.repository] if pull.is_open else []
    if not (names := names or [pull.repo for pull in known]):
        raise NotFound("releases.unknown_number", number=reference.number)
    if len(names) > 1:
        choices = ", ".join(f"{name}#{reference.number}" for name in names)
        raise Refusal("releases.ambiguous_number", choices=choices)
    return names[0]


async def resolve(services: Services, reference: Reference) -> PullRequest:
    """One that is open on GitHub. It is read afresh, unless its card is all that matters."""
    repo = await _repository_of(services, reference)

    def with_card(tx: Tx) -> PullRequest | None:
        rows = tracked(tx, Reference(reference.number, repo))
        return next((pull for pull in rows if cards.live(tx, pull)), None)

    if (known := await services.db.read(with_card)) and not reference.sha:
        return known
    if not known:
        require_managed(services, repo)
    seen = await pulls.look(services, repo, reference.number)
    if not seen.pull.is_open:
        raise Refusal("releases.not_open", name=f"{seen.pull.repository}#{reference.number}")
    return await services.db.write(_reopen, seen)


def _reopen(tx: Tx, seen: pulls.Snapshot) -> PullRequest:
    outcomes.reopen(tx, pull := pulls.track(tx, seen))
    return pull

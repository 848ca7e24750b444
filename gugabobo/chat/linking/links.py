"""Asking for a code, entering it, confirming a link and undoing one. Each gives the reply."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import delete, select, update

from gugabobo.approvals import Approval
from gugabobo.chat import guards
from gugabobo.chat.conversations import direct
from gugabobo.chat.drafts import decisions as drafts
from gugabobo.chat.memory.merge import merge
from gugabobo.chat.reminders.requests import follow_zone
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog
from gugabobo.messaging import Address, Outbound, outbox
from gugabobo.people import Actor, Role, audit
from gugabobo.people.accounts import account_of, accounts_of, actor_for, own_role
from gugabobo.people.tables import Account, LinkCode, Person

LASTS = timedelta(minutes=10)
MOST_WRONG_CODES = 5


def issue(tx: Tx, platform: str, user_id: str, code_hash: str) -> None:
    """An account has one link in the making, so a new code ends any earlier one."""
    account = account_of(tx, platform, user_id)
    _drop_attempts(tx, account)
    tx.add(LinkCode(issuer_id=account.id, code_hash=code_hash, expires_at=tx.now + LASTS))


def revoke(tx: Tx, code_hashes: Collection[str]) -> None:
    tx.execute(delete(LinkCode).where(LinkCode.code_hash.in_(code_hashes)))


def redeem(tx: Tx, settings: Settings, actor: Actor, code_hash: str) -> str:
    text, claimant = Catalog(settings.language), account_of(tx, actor.platform, actor.user_id)
    if claimant.wrong_code_at and claimant.wrong_code_at + LASTS < tx.now:
        claimant.wrong_codes = 0
    if claimant.wrong_codes >= MOST_WRONG_CODES:
        raise Refusal("link.too_many_attempts")
    live = select(LinkCode).where(LinkCode.code_hash == code_hash, LinkCode.expires_at > tx.now)
    if (link := tx.scalar(live)) is None:
        # Returned, as a refusal would roll the count back.
        claimant.wrong_codes, claimant.wrong_code_at = claimant.wrong_codes + 1, tx.now
        # Where there is no owner yet, it may well be the code that `init` gave.
        is_owned = any(platform == actor.platform for platform, _ in settings.owner_accounts)
        return text("link.wrong_code" if is_owned else "link.wrong_code_or_claim")
    issuer = tx.require(Account, link.issuer_id)
    if (higher := _higher(tx, settings, issuer, claimant)) is None:
        return _join(tx, settings, actor, claimant, issuer)
    lower = claimant if higher is issuer else issuer
    _drop_attempts(tx, issuer)
    _drop_attempts(tx, claimant)
    waiting = {"issuer_id": issuer.id, "claimant_id": claimant.id, "confirmer_id": higher.id}
    tx.add(LinkCode(**waiting, expires_at=tx.now + LASTS))
    question = text("link.confirm", other=_named(lower), role=_role(tx, settings, higher))
    notice = text("link.waiting", other=_named(higher))
    _tell(tx, issuer, question if higher is issuer else notice)
    return notice if higher is issuer else question


def decide(tx: Tx, settings: Settings, actor: Actor, *, agree: bool) -> str:
    text, account = Catalog(settings.language), account_of(tx, actor.platform, actor.user_id)
    mine = select(LinkCode).where(LinkCode.confirmer_id == account.id, LinkCode.expires_at > tx.now)
    if (link := tx.scalar(mine)) is None or link.claimant_id is None:
        if agree:
            raise Refusal("link.nothing_waiting")
        _drop_attempts(tx, account)
        return text("link.cancelled")
    other_id = link.claimant_id if link.issuer_id == account.id else link.issuer_id
    other = tx.require(Account, other_id)
    if not agree:
        _drop_attempts(tx, account)
        _tell(tx, other, text("link.cancelled"))
        return text("link.cancelled")
    if _higher(tx, settings, account, other) is other:
        raise Refusal("link.roles_changed")
    return _join(tx, settings, actor, account, other)


def unlink(tx: Tx, settings: Settings, actor: Actor) -> str:
    """The account with the highest role of its own keeps the history; among equals, the asker."""
    text, asker = Catalog(settings.language), account_of(tx, actor.platform, actor.user_id)
    if len(accounts := accounts_of(tx, asker.person_id)) < 2:
        raise Refusal("link.not_linked")
    keeper = max(accounts, key=lambda each: (own_role(settings, each).rank, each is asker))
    reply = text("link.undone", keeper=_named(keeper))
    for account in accounts:
        if account is not keeper:
            account.person_id = tx.insert(Person(display_name=account.name)).id
            guards.carry_over(tx, settings, keeper.person_id, account.person_id)
            audit(tx, actor, "account.unlink", account.label, kept_by=keeper.label)
        if account is not asker:
            _tell(tx, account, reply)
    for account in accounts:
        follow_zone(tx, settings, account.person_id)
    return reply


def _higher(tx: Tx, settings: Settings, one: Account, other: Account) -> Account | None:
    """Refuses a pair that cannot be linked. None if their roles are equal."""
    if one.person_id == other.person_id:
        raise Refusal("link.same_person")
    platforms = [each.platform for side in (one, other) for each in accounts_of(tx, side.person_id)]
    if len(set(platforms)) < len(platforms):
        raise Refusal("link.one_for_each_platform")
    first, second = _role(tx, settings, one), _role(tx, settings, other)
    if Role.BLOCKED in (first, second):
        raise Refusal("link.wrong_code")
    return None if first == second else one if first.rank > second.rank else other


def _join(tx: Tx, settings: Settings, actor: Actor, account: Account, other: Account) -> str:
    kept, gone = sorted((account.person_id, other.person_id))
    for each in accounts_of(tx, gone):
        each.person_id = kept
    merged = (Person.id == gone) | (Person.merged_into_person_id == gone)
    tx.execute(update(Person).where(merged).values(merged_into_person_id=kept))
    merge(tx, direct(gone), direct(kept))
    drafts.move(tx, direct(gone), direct(kept))
    tx.execute(update(Approval).filter_by(only_person=gone).values(only_person=kept))
    guards.carry_over(tx, settings, gone, kept)
    follow_zone(tx, settings, kept)
    _drop_attempts(tx, account)
    _drop_attempts(tx, other)
    audit(tx, actor, "account.link", other.label, person_id=kept)
    text = Catalog(settings.language)
    _tell(tx, other, text("link.done", other=_named(account)))
    return text("link.done", other=_named(other))


def _drop_attempts(tx: Tx, account: Account) -> None:
    involved = (LinkCode.issuer_id == account.id) | (LinkCode.claimant_id == account.id)
    tx.execute(delete(LinkCode).where(involved))


def _role(tx: Tx, settings: Settings, account: Account) -> Role:
    return actor_for(tx, settings, account.platform, account.user_id).role


def _named(account: Account) -> str:
    """The id comes first, because anyone can take any name."""
    return f"{account.label} ({account.name})" if account.name else account.label


def _tell(tx: Tx, account: Account, text: str) -> None:
    to = Address(platform=account.platform, chat_id=account.user_id)
    outbox.send(tx, to, Outbound(text=text))

"""Where backups go, which are kept, and when it is safe to replace the database."""

from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import delete
from sqlalchemy.exc import DBAPIError

from gugabobo.db import Database, copying, schema
from gugabobo.errors import Refusal
from gugabobo.jobs import presence
from gugabobo.jobs.tables import WorkerRow
from gugabobo.ops import release
from gugabobo.ops.status import live_workers
from gugabobo.people import Actor, Role, audit
from gugabobo.services import Services


def _folder(services: Services) -> Path:
    return services.settings.data_dir.absolute() / "backups"


def _new_path(services: Services, kind: str) -> Path:
    name = f"{kind}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"
    return _folder(services) / name


def back_up(services: Services, path: Path | None = None) -> Path:
    copying.back_up(services.db, path := (path or _new_path(services, "manual")).absolute())
    return path


def back_up_automatically(services: Services, kind: str = "auto") -> Path:
    """Kinds are counted apart, so that no start can prune what a rollback is about to need."""
    path = back_up(services, _new_path(services, kind))
    for old in sorted(path.parent.glob(f"{kind}-*.db"))[: -services.settings.backups_kept]:
        old.unlink(missing_ok=True)
    return path


def migrate(services: Services) -> None:
    """A held release has its deployment's backup, and may be restarted many times."""
    schema.migrate(services.db, lambda: release.is_held() or back_up_automatically(services))


def require_idle(services: Services) -> None:
    """Locks tell of this machine's processes even if the database is damaged."""
    is_alive = presence.on_this_machine(services.settings.data_dir)
    with suppress(DBAPIError), services.db.transaction(write=False) as tx:
        is_alive = {worker.id: True for worker in live_workers(tx, services.settings)} | is_alive
    if alive := [name for name in is_alive if is_alive[name]]:
        raise Refusal("db.in_use", workers=", ".join(sorted(alive)))


def restore(services: Services, actor: Actor, backup: Path) -> Path | None:
    """Gives the place of the database that was replaced."""
    from gugabobo.releases import cards

    actor.require(Role.OWNER)
    if not backup.exists():
        raise Refusal("db.no_such_backup", path=backup.absolute(), folder=_folder(services))
    require_idle(services)
    copying.restore(services.db, backup, aside := _new_path(services, "replaced"))
    migrate(services)
    with services.db.transaction() as tx:
        tx.execute(delete(WorkerRow))  # Those that ran when the backup was made.
        cards.void_restored(tx, services.settings)
        audit(tx, actor, "database.restored", str(backup))
    return aside if aside.exists() else None


def step_back(services: Services) -> None:
    require_idle(services)
    copying.step_back(services.db, _new_path(services, "replaced"))


def copy_to(services: Services, url: str) -> int:
    """What a running bot wrote afterwards would be left behind, so it must be stopped."""
    require_idle(services)
    with closing(Database(url)) as target:
        return copying.copy(services.db, target)

"""Stages a revision, lets it work only once it is healthy, and otherwise puts everything back."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import httpx
from filelock import FileLock, Timeout

from gugabobo.errors import Refusal, cause_of
from gugabobo.locales import Catalog
from gugabobo.ops import release
from gugabobo.ops.deployment.layout import CURRENT, GOOD, PREVIOUS, Layout
from gugabobo.ops.deployment.machine import accounts
from gugabobo.ops.deployment.plan import Journal, Offer, read_plan

# An outage at Telegram, or a remote worker that is down, is not the revision's fault.
OWN_CHECKS = ("database", "worker", "receiving")


def deploy(root: Path, *, retry: bool, say: Callable[[str], None]) -> bool:
    """False if a deployment failed."""
    deployer = Deployer(Layout(root), say)
    try:
        with FileLock(root / "deploy.lock", timeout=0):
            return deployer.run(retry=retry)
    except Timeout:
        raise Refusal("deployment.busy") from None


class Deployer:
    def __init__(self, layout: Layout, say: Callable[[str], None]) -> None:
        self.layout, self.say = layout, say
        self.plan = read_plan(layout.root / "deploy.toml")
        self.superuser, self.bot, self.staging = accounts(self.plan)

    def run(self, *, retry: bool) -> bool:
        if journal := self.layout.journal():
            return self._resume(journal)
        running = self.layout.linked(CURRENT)
        offer = Offer.model_validate_json(self._ask(running, "deployment", "offer"))
        is_blocked = self.layout.blocker(offer.revision).exists() and not retry
        if offer.revision == running or is_blocked:
            return True
        self.layout.write(journal := Journal(offer=offer, previous=running))
        try:
            self._stage(journal)
            self._activate(journal)
        except (Refusal, OSError) as cause:
            self._undo(journal, cause)
        return self._conclude(journal)

    def _resume(self, journal: Journal) -> bool:
        """After a crash or a reboot. A revision that was never judged is not blocked."""
        if journal.phase == "released" and not journal.detail:
            try:
                self._confirm(journal)
            except Refusal as cause:
                self._undo(journal, cause)
        elif journal.phase in ("staging", "held", "released"):
            self._undo(journal, None)
        return self._conclude(journal)

    def _ask(self, revision: str, *arguments: str) -> bytes:
        program = self.layout.release(revision) / ".venv/bin/gugabobo"
        return self.bot.run([program, *arguments], self.plan.home)

    def _service(self, command: str) -> None:
        self.superuser.run(command, self.layout.root)

    def _engine(self, offer: Offer, *arguments: str | Path) -> bytes:
        return self.superuser.run([offer.engine, *arguments], self.layout.root)

    def _note(self, journal: Journal, **changes: object) -> None:
        for name, value in changes.items():
            setattr(journal, name, value)
        self.layout.write(journal)

    def _stage(self, journal: Journal) -> None:
        offer, previous = journal.offer, journal.previous
        if not offer.fast_forward:
            raise Refusal("deployment.not_fast_forward", previous=previous[:7])
        self._ask(previous, "deployment", "report", "deploying", offer.revision)
        # Staged where it will run, because a virtual environment cannot be moved.
        shutil.rmtree(folder := self.layout.release(offer.revision), ignore_errors=True)
        folder.mkdir()
        self.staging.own(folder)
        files = self._ask(previous, "deployment", "archive", offer.revision)
        self.staging.run(["tar", "-x"], folder, stdin=files)
        for step in self.plan.steps:
            self.say(f"{offer.revision[:7]}: {step}")
            # uv would otherwise share files with its cache, which this account can write.
            self.staging.run(step, folder, environment={"UV_LINK_MODE": "copy"})
        self.superuser.own(folder)
        for name, content in ((release.REVISION, offer.revision), (release.HOLD, "")):
            (folder / name).unlink(missing_ok=True)
            (folder / name).write_text(content)
            (folder / name).chmod(0o644)
        revisions = (previous, offer.revision)
        journal.migrates = self.layout.differ(*revisions, "gugabobo/db/migrations/versions/*.py")
        if self.layout.differ(*revisions, "runner-image/**/*") and self._has_image(offer):
            tag = ("--tag", _alias(offer.image, "candidate"))
            self._engine(offer, "build", *self.plan.image_options, *tag, folder / "runner-image")
            self._engine(offer, "tag", offer.image, _alias(offer.image, "previous"))
            journal.new_image = True

    def _has_image(self, offer: Offer) -> bool:
        """An installation that changes no code has none, and needs none."""
        has_engine = shutil.which(offer.engine)
        return bool(has_engine and self._engine(offer, "images", "--quiet", offer.image))

    def _activate(self, journal: Journal) -> None:
        offer = journal.offer
        self._note(journal, phase="held")
        self._service(self.plan.stop)
        # Going back from a migration restores this backup, so nothing may write after it.
        alone = ["--alone"] if journal.migrates else []
        backup = self._ask(journal.previous, "deployment", "snapshot", *alone)
        self._note(journal, backup=backup.decode().strip())
        self._switch(journal, offer.revision, "candidate")
        self._service(self.plan.start)
        self._await_health(offer, "held")
        self._note(journal, phase="released")
        self._confirm(journal)

    def _confirm(self, journal: Journal) -> None:
        offer = journal.offer
        (self.layout.release(offer.revision) / release.HOLD).unlink(missing_ok=True)
        self._await_health(offer, "running")
        self._note(journal, phase="deployed", detail=Catalog(offer.language)("deployment.passed"))

    def _switch(self, journal: Journal, revision: str, image: str) -> None:
        self.layout.link(CURRENT, revision)
        if journal.new_image:
            offer = journal.offer
            self._engine(offer, "tag", _alias(offer.image, image), offer.image)

    def _await_health(self, offer: Offer, phase: str) -> None:
        deadline = time.monotonic() + (seconds := self.plan.health_seconds)
        with httpx.Client(trust_env=False, timeout=10) as client:
            while True:
                try:
                    seen = client.get(offer.health_url).json()
                    well = all(seen["checks"].get(name, True) for name in OWN_CHECKS)
                    if well and (seen["revision"], seen["phase"]) == (offer.revision, phase):
                        return
                except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
                    seen = repr(error)
                if time.monotonic() > deadline:
                    raise Refusal("deployment.unhealthy", seconds=seconds, seen=str(seen)[:300])
                time.sleep(0.2)

    def _undo(self, journal: Journal, cause: Exception | None) -> None:
        """Safe to repeat. If it fails, the journal has the next run try again."""
        text, was_stopped = Catalog(journal.offer.language), journal.phase != "staging"
        key = "deployment.kept" if cause or journal.detail else "deployment.again"
        if cause:
            journal.detail = cause_of(cause, text)
            with suppress(OSError):  # The cause may be a full disk, which must not keep it down.
                self.layout.blocker(journal.offer.revision).touch()
                self.layout.write(journal)
        why = journal.detail or text("deployment.interrupted")
        if was_stopped:
            self._service(self.plan.stop)
            try:
                if obstacle := self._put_data_back(journal):
                    key, why = "deployment.stranded", f"{why}\n{obstacle.render(text)}"
                else:
                    self._switch(journal, journal.previous, "previous")
            finally:
                self._service(self.plan.start)
        if key == "deployment.stranded":
            # The full notice waits in the outbox of a revision that may be unable to send it.
            with suppress(Refusal):
                self._ask(journal.previous, "deployment", "alarm", journal.offer.revision)
        detail = text(key, previous=journal.previous[:7], backup=journal.backup, cause=why)
        self._note(journal, phase="failed", detail=detail)

    def _put_data_back(self, journal: Journal) -> Refusal | None:
        """Gives what is in the way, if the revision has worked and its data cannot go back."""
        revision, previous = journal.offer.revision, journal.previous
        # Once the link is back, the previous revision may have accepted messages.
        if not journal.migrates or self.layout.linked(CURRENT) != revision:
            return None
        if journal.phase == "held":
            self._ask(previous, "db", "restore", "--yes", journal.backup)
            return None
        try:
            self._ask(revision, "db", "backup")
            self._ask(previous, "deployment", "step-back")
        except Refusal as obstacle:
            return obstacle
        return None

    def _conclude(self, journal: Journal) -> bool:
        revision, layout = journal.offer.revision, self.layout
        if deployed := journal.phase == "deployed":
            layout.link(PREVIOUS, journal.previous)
            layout.link(GOOD, revision)
            layout.blocker(revision).unlink(missing_ok=True)
        self.say(f"{revision[:7]}: {journal.phase}. {journal.detail}")
        outcome = (journal.phase, revision, f"--detail={journal.detail}")
        self._ask(layout.linked(CURRENT), "deployment", "report", *outcome)
        layout.tidy()
        return deployed


def _alias(image: str, role: str) -> str:
    return f"{image}-{role}" if ":" in image.rpartition("/")[2] else f"{image}:{role}"

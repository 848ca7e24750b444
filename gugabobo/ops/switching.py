"""Stopping and starting the channels, the scheduler and maintenance, for every process at once."""

from dataclasses import dataclass

from gugabobo import maintenance
from gugabobo.chat import holding
from gugabobo.db import Tx
from gugabobo.errors import NotFound
from gugabobo.jobs import switches
from gugabobo.people import Actor, Role, audit
from gugabobo.releases import polling
from gugabobo.services import Services
from gugabobo.tasks.projects.control import set_paused


@dataclass(frozen=True)
class Part:
    name: str
    running: bool
    problem: str | None = None


def parts(tx: Tx, services: Services) -> list[Part]:
    channels = [
        Part(
            name,
            not holding.is_stopped(tx, name),
            (problem := channel.problem()) and services.redact(problem),
        )
        for name, channel in services.channels.items()
    ]
    return [
        *channels,
        Part(switches.SCHEDULER, not switches.is_off(tx, switches.SCHEDULER)),
        Part(switches.MAINTENANCE, not maintenance.paused(tx, services.settings)),
    ]


def turn(tx: Tx, services: Services, actor: Actor, name: str, *, on: bool) -> str:
    """Gives what to tell the owner."""
    actor.require(Role.OWNER)
    if name == switches.MAINTENANCE:
        return set_paused(tx, services, actor, paused=not on)
    if name == switches.SCHEDULER:
        switches.turn(tx, name, on=on)
        # Each approved merge tells the owners that it is no longer watched, or goes on.
        polling.follow_approved(tx)
    elif name in services.channels:
        switches.turn(tx, holding.switch_of(name), on=on)
        if on:
            holding.release(tx, name)
    else:
        known = ", ".join(part.name for part in parts(tx, services))
        raise NotFound("web.unknown_part", known=known)
    audit(tx, actor, "runtime.start" if on else "runtime.stop", name)
    return services.text("web.part_started" if on else "web.part_stopped", name=name)

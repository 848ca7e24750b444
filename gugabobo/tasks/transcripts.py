"""The redacted prompt, events and log that each attempt of a task leaves on its host."""

from pathlib import Path

from gugabobo.services import Services


def folder(services: Services, task_id: int) -> Path:
    """It holds a numbered folder for each attempt."""
    return services.sandbox.transcripts / f"task-{task_id}"


def files(services: Services, task_id: int) -> list[Path]:
    """Oldest attempt first."""
    found = folder(services, task_id).absolute().glob("[0-9]*/*")
    return sorted(found, key=lambda path: (path.parent.name.zfill(20), path.name))


def log(services: Services, task_id: int) -> str:
    """Of the latest attempt."""
    latest = {path.name: path for path in files(services, task_id)}
    kept = (latest[name] for name in ("events.jsonl", "log.txt") if name in latest)
    return "\n".join(path.read_text("utf-8", "replace").strip() for path in kept).strip()

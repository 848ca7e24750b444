"""Adds the files up to a policy, or refuses with every mistake's file, key and likely mend."""

from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from typing import Any, TypeVar

from pydantic import ValidationError

from gugabobo.config.policy import keyboard, reading, references
from gugabobo.config.policy.agents import Agent, Skill
from gugabobo.config.policy.base import Mistake, Part
from gugabobo.config.policy.document import Policy, Rules
from gugabobo.config.policy.files import MAX_YAML_BYTES, belongs, meant_as
from gugabobo.config.policy.projects import Project
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog

P = TypeVar("P", bound=Part)
N = TypeVar("N", Agent, Project)
MOST_SHOWN = 20


def load(
    files: Mapping[str, bytes],
    text: Catalog,
    check_schedule: Callable[[str], object],
    revision: str = "",
) -> Policy:
    """`check_schedule` raises ValueError for a crontab line that the clock cannot follow."""
    loader = _Loader({path: files[path] for path in sorted(files) if belongs(path)})
    for path in sorted(files):
        if place := meant_as(path):
            loader.mistakes.append((path, "", Mistake("policy.misplaced", place)))
    if not loader.files and not loader.mistakes:
        raise Refusal("policy.no_files")
    agents, projects = loader.named("agents", Agent), loader.named("projects", Project)
    policy = Policy(loader.rules(), agents, loader.skills(), projects, revision)
    if not loader.mistakes:
        for place, key, mistake in references.mistakes(policy):
            loader.mistakes.append((loader.places[place], key, mistake))
    for project in projects.values():
        try:
            check_schedule(project.schedule)
        except ValueError as error:
            mistake = Mistake("policy.bad_schedule", cause=error)
            loader.mistakes.append((loader.places[f"projects/{project.id}"], "schedule", mistake))
    if loader.mistakes:
        lines = (_line(text, *found) for found in loader.mistakes[:MOST_SHOWN])
        raise Refusal("policy.invalid", problems="\n".join(lines))
    return policy


def _line(text: Catalog, path: str, key: str, mistake: Mistake) -> str:
    hint = text("policy.did_you_mean", name=mistake.near) if mistake.near else ""
    return ": ".join(filter(None, (path, key, mistake.render(text)))) + hint


class _Loader:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files
        self.mistakes: list[tuple[str, str, Mistake]] = []
        self.places: dict[str, str] = {}
        """The file that each thing came from."""

    def _under(self, *folders: str) -> list[str]:
        return [
            path for path in self.files if path.lower().rpartition("/")[0].split("/")[0] in folders
        ]

    def _read(self, path: str, model: type[P], **defaults: str) -> P | None:
        try:
            if len(self.files[path]) > MAX_YAML_BYTES:
                raise Mistake("policy.file_too_large", kilobytes=MAX_YAML_BYTES // 1000)
            data = reading.parse(text := reading.decode(self.files[path]))
            keyboard.check(text)
            if isinstance(data, dict):
                data |= {key: value for key, value in defaults.items() if data.get(key) is None}
            return model.model_validate(data)
        except Mistake as mistake:
            self.mistakes.append((path, "", mistake))
        except ValidationError as error:
            self.mistakes += [(path, key, mistake) for key, mistake in reading.explain(error)]
        return None

    def _place(self, thing: str, path: str, key: str) -> None:
        if (first := self.places.setdefault(thing, path)) != path:
            self.mistakes.append((path, key, Mistake("policy.set_twice", path=first)))

    def named(self, folder: str, model: type[N]) -> dict[str, N]:
        found = {}
        for path in self._under(folder):
            if item := self._read(path, model, id=PurePosixPath(path).stem):
                self._place(f"{folder}/{item.id}", path, "id")
                found[item.id] = item
        return found

    def rules(self) -> Rules:
        """Repositories, triggers and routes add up across files. Any other key is set once."""
        merged: dict[str, Any] = {}
        for path in self._under("", "policies", "routing"):
            part = self._read(path, Rules)
            for key in sorted(part.model_fields_set) if part else ():
                value = getattr(part, key)
                if isinstance(value, dict):
                    for name in value:
                        self._place(f"{key}/{name}", path, f"{key}.{name}")
                    merged[key] = merged.get(key, {}) | value
                elif isinstance(value, tuple):
                    merged[key] = merged.get(key, ()) + value
                    for n in range(len(merged[key]) - len(value), len(merged[key])):
                        self._place(f"{key}/{n}", path, key)
                else:
                    self._place(key, path, key)
                    merged[key] = value
        return Rules().model_copy(update=merged)

    def skills(self) -> dict[str, Skill]:
        folders: dict[str, dict[str, bytes]] = {}
        for path in self._under("skills"):
            _, name, inside = path.split("/", 2)
            inside = "SKILL.md" if inside.lower() == "skill.md" else inside
            folders.setdefault(name.lower(), {})[inside] = self.files[path]
        skills = {}
        for name, files in folders.items():
            try:
                if "SKILL.md" not in files:
                    raise Mistake("policy.missing")
                page = reading.decode(files["SKILL.md"])
                skills[name] = Skill(name, _description(page), files | {"SKILL.md": page.encode()})
            except Mistake as mistake:
                self.mistakes.append((f"skills/{name}/SKILL.md", "", mistake))
        return skills


def _description(page: str) -> str:
    """From the front matter, or else the first line."""
    if page.startswith("---\n"):
        head, _, page = page[3:].partition("\n---")
        front = reading.parse(head)
        if isinstance(front, dict) and front.get("description"):
            return " ".join(str(front["description"]).split())
    return next((line.strip("# ") for line in page.splitlines() if line.strip("# ")), "")

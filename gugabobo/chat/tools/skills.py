"""Skills in one public repository. They are text to consult; nothing in them is run."""

import asyncio
from urllib.parse import quote

import yaml

from gugabobo.chat.tools.tool import ChatTool, Context
from gugabobo.chat.tools.websites import decode, items, remembered
from gugabobo.config import Settings
from gugabobo.errors import Refusal
from gugabobo.plumbing import pick
from gugabobo.services import Services
from gugabobo.untrusted import untrusted

MAIN_FILE = "SKILL.md"
MOST_DESCRIBED = 30
MOST_DOWNLOAD_CHARS = 2_000_000
MOST_FRONT_MATTER_CHARS = 4000


async def remote_skill(ctx: Context, name: str = "", file: str = MAIN_FILE) -> str:
    """List the remote skills (no name), or read a skill or one of its other files."""
    services, settings = ctx.deps.services, ctx.deps.services.settings
    skills = await _index(services)
    if not (name := name.strip()):
        described = list(skills)[:MOST_DESCRIBED]
        lines = await asyncio.gather(*(_describe(services, skill) for skill in described))
        text = "\n".join([*lines, *list(skills)[MOST_DESCRIBED:]])
    elif file in skills.get(name, ()):
        text = f"Files: {', '.join(skills[name])}\n\n{await _file(services, f'{name}/{file}')}"
    else:
        raise Refusal("tools.skill_unknown")
    return untrusted(settings.remote_skill_repository, text, settings.remote_skill_max_chars)


async def _get(services: Services, url: str) -> str:
    seconds = services.settings.remote_skill_timeout_seconds
    return await remembered(services, url, seconds=seconds, most_chars=MOST_DOWNLOAD_CHARS)


def _root(settings: Settings) -> str:
    """Empty, or with a closing slash."""
    return f"{settings.remote_skill_root.strip('/')}/".lstrip("/")


async def _index(services: Services) -> dict[str, list[str]]:
    """Each skill's files. Only these are ever asked for."""
    settings = services.settings
    repository = f"{settings.remote_skill_api_url}/repos/{settings.remote_skill_repository}"
    url = f"{repository}/git/trees/{quote(settings.remote_skill_branch)}?recursive=1"
    root = _root(settings)
    skills: dict[str, list[str]] = {}
    for entry in items(decode(await _get(services, url)), "tree"):
        if pick(entry, "type") == "blob" and (path := str(pick(entry, "path"))).startswith(root):
            name, _, file = path.removeprefix(root).partition("/")
            skills.setdefault(name, []).append(file)
    return {name: files for name, files in skills.items() if MAIN_FILE in files}


async def _file(services: Services, path: str) -> str:
    settings = services.settings
    branch = f"{settings.remote_skill_repository}/{settings.remote_skill_branch}"
    path = quote(f"{branch}/{_root(settings)}{path}")
    return await _get(services, f"{settings.remote_skill_raw_url}/{path}")


async def _describe(services: Services, name: str) -> str:
    try:
        start = (await _file(services, f"{name}/{MAIN_FILE}"))[:MOST_FRONT_MATTER_CHARS]
        description = pick(next(yaml.safe_load_all(start), None), "description")
    except (Refusal, yaml.YAMLError, ValueError, RecursionError):
        return name
    return f"{name}: {description.strip()}" if isinstance(description, str) else name


TOOLS = [ChatTool(remote_skill)]

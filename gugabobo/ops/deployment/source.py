"""The bot's own repository, fetched under the bot's account so that root needs no token."""

from pathlib import Path

from gugabobo.config import Settings
from gugabobo.errors import Refusal
from gugabobo.ops import release
from gugabobo.ops.deployment.plan import Offer
from gugabobo.sandbox.git import Git, GitError
from gugabobo.sandbox.remotes import Origin, Remote
from gugabobo.services import Services


def mirrors(settings: Settings) -> Path:
    return settings.data_dir.absolute() / "deployment"


async def contains(repository: Path, revision: str, earlier: str) -> bool:
    base = await Git(repository).line("merge-base", earlier, revision, ok=(0, 1, 128))
    return base.startswith(earlier)


async def _origin(services: Services) -> Origin:
    settings = services.settings
    if not settings.own_repository:
        raise Refusal("deployment.no_repository")
    about = await services.github.repo(settings.own_repository).info()
    return Origin(Remote(about.clone_url, services.github.token), mirrors(settings))


async def offer(services: Services) -> Offer:
    settings, origin = services.settings, await _origin(services)
    if not (running := release.revision()):
        raise Refusal("deployment.no_revision")
    try:
        tip = await origin.fetch(settings.deploy_branch)
    except GitError as error:
        raise Refusal("deployment.no_fetch", cause=error) from None
    return Offer(
        revision=tip,
        fast_forward=await contains(origin.cache.directory, tip, running),
        health_url=f"{settings.local_url}/health",
        engine=settings.runner_container_runtime,
        image=settings.runner_container_image,
        language=settings.language,
    )


async def archive(services: Services, revision: str) -> bytes:
    origin = await _origin(services)
    return await origin.cache.run("archive", "--format=tar", await origin.fetch(revision))

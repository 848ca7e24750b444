"""The runner's image for tests: Python and Go. `python -m tests.runner_image` builds it with no
image registry, from the machine's own Debian mirror; that needs root and debootstrap."""

import asyncio
import ssl
import subprocess
import tempfile
from contextlib import aclosing
from pathlib import Path

import pytest

from tests.needs import need

IMAGE, BASE = "gugabobo-runner:test", "gugabobo-base:bookworm"
CA_BUNDLE = Path(ssl.get_default_verify_paths().cafile or "/etc/ssl/certs/ca-certificates.crt")


def exists(image):
    import docker

    try:
        with docker.from_env().api as api:
            return bool(api.images(image))
    except docker.errors.DockerException:
        return False


@pytest.fixture(scope="session")
def runner_image():
    """The image's name, for the setting `runner_container_image`."""
    need(exists(IMAGE), "Docker, and the image that `python -m tests.runner_image` builds")
    return IMAGE


def _mirror():
    ask = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"]
    listed = subprocess.run(ask, check=True, capture_output=True, text=True).stdout
    return [line.split()[0] for line in listed.splitlines() if line.endswith(" bookworm")][:1]


def _import_base(name=BASE):
    import docker

    repository, suite = name.split(":")
    with tempfile.TemporaryDirectory() as folder, docker.from_env(timeout=600).api as api:
        root, archive = Path(folder, "root"), Path(folder, "root.tar")
        subprocess.run(["debootstrap", "--variant=minbase", suite, root, *_mirror()], check=True)
        packages = "--exclude=./var/cache/apt/archives/*.deb"
        subprocess.run(["tar", "-C", root, packages, "-cf", archive, "."], check=True)
        api.import_image_from_file(str(archive), repository, suite)


async def _build():
    from gugabobo.config import Settings
    from gugabobo.sandbox import Sandbox, image

    async with aclosing(Sandbox(Settings(runner_container_image=IMAGE))) as sandbox:
        arguments = {"BASE": BASE, "TOOLCHAINS": "go"}
        await image.build(
            sandbox.engine, arguments, network="host", ca_bundle=CA_BUNDLE, progress=print
        )


if __name__ == "__main__":
    if not exists(BASE):
        _import_base()
    asyncio.run(_build())

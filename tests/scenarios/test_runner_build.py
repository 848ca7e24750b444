import docker
import pytest

from tests.runner_image import BASE, CA_BUNDLE, exists


@pytest.mark.slow
async def test_the_build_command_makes_a_working_image_or_says_why_not(world, runner_image):
    name = f"{runner_image}-rebuilt"
    world.configure(runner_container_image=name, language="en")
    # The test image's own arguments, so that every layer comes from the engine's cache.
    build = ("runner", "build", "--base", BASE, "--network", "host", "--ca-bundle", CA_BUNDLE)

    failed = await world.cli(*build, "--toolchains", "cobol", ok=False)
    assert "unknown toolchain: cobol" in failed.output and not exists(name)

    built = await world.cli(*build, "--toolchains", "Go")
    with docker.from_env().api as api:
        api.remove_image(name)
    assert f"{name} is ready, with claude, codex, uv, go, make." in built.output

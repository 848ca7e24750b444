"""The API against its own description."""

import asyncio
import re
import sys
from pathlib import Path

import pytest

from tests.web.conftest import ok
from tests.world import ADMIN_TOKEN

CHECKS = "not_a_server_error,status_code_conformance,response_schema_conformance"


@pytest.mark.slow
async def test_no_generated_request_makes_a_server_error(world, repo, database_url):
    repo.open_pr({"a": "1"})
    await world.start(database_url=database_url)
    await world.owner().asks("hello")
    await ok(world.http.post("/prs", json={"reference": "acme/web#1"}))
    await ok(world.http.post("/feedbacks", json={"content": "shorter"}))
    await ok(world.http.post("/improvements", json={"feedback_id": 1}))
    run = await asyncio.create_subprocess_exec(
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{world.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {ADMIN_TOKEN}", "--checks", CHECKS),
        # Made-up tokens would lock the client out, and every answer after that would be 429.
        *("--generation-with-security-parameters", "false"),
        *("--phases", "coverage,fuzzing", "--max-examples", "15", "--seed", "1"),
        # It takes no input, and each call would start a container.
        *("--exclude-path", "/diagnostics"),
        *("--suppress-health-check", "all", "--request-timeout", "60", "--no-color"),
        cwd=world.root,
        env=world.env,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output, _ = await run.communicate()
    assert run.returncode == 0, output.decode()
    assert int(re.search(r"(\d+) generated", output.decode())[1]) > 500, output.decode()
    assert b"Rate limited" not in output
    await ok(world.http.get("/status"))

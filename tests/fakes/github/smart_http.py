"""Git over HTTP, served by git itself."""

import asyncio
import base64
import subprocess

from aiohttp import web

from tests.fakes.github.git import ENV

WORKFLOW_GUARD = """#!/bin/sh
while read old new ref; do
  if git log --format= --name-only "$new" --not --all 2>/dev/null | grep -q '^.github/workflows/'
  then
    echo 'refusing to allow a token to create or update workflow without `workflow` scope' >&2
    exit 1
  fi
done
"""


def _password(request):
    scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
    return base64.b64decode(encoded).decode().partition(":")[2] if scheme.lower() == "basic" else ""


def _hooks(github):
    if github.workflow_scope:
        return "/dev/null"
    if not (hook := github.root / "hooks" / "pre-receive").exists():
        hook.parent.mkdir()
        hook.write_text(WORKFLOW_GUARD)
        hook.chmod(0o755)
    return hook.parent


async def serve(github, request):
    repo = github.find(request.match_info["name"])
    advertising = request.method == "GET"
    service = request.query["service"] if advertising else request.match_info["action"]
    pushing = {"git-upload-pack": False, "git-receive-pack": True}[service]
    if (pushing or not repo or repo.private) and _password(request) not in github.tokens:
        return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
    if not repo or (pushing and repo.archived):
        return web.Response(status=403 if repo else 404)
    protocol = request.headers.get("Git-Protocol", "")
    command = ["git", "-c", f"core.hooksPath={_hooks(github)}", service[4:], "--stateless-rpc"]
    done = await asyncio.to_thread(
        subprocess.run,
        [*command, *["--advertise-refs"] * advertising, repo.git.path],
        input=await request.read(),
        capture_output=True,
        env=ENV | {"GIT_PROTOCOL": protocol},
    )
    if not advertising:
        if pushing:
            repo.received_push()
        return web.Response(body=done.stdout, content_type=f"application/x-{service}-result")
    banner = f"# service={service}\n"
    body = f"{len(banner) + 4:04x}{banner}0000".encode() + done.stdout
    return web.Response(body=body, content_type=f"application/x-{service}-advertisement")

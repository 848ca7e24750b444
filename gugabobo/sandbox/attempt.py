"""One run of one coding agent."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import cache
from pathlib import Path
from ssl import SSLContext

import httpx

from gugabobo import llm
from gugabobo.config.policy import Skill
from gugabobo.config.redaction import Redactor
from gugabobo.errors import Refusal
from gugabobo.plumbing import encodable
from gugabobo.sandbox.containers import Command, Containers, Output
from gugabobo.sandbox.files import to_the_end
from gugabobo.sandbox.inside import NOT_FOUND
from gugabobo.sandbox.relay import CutOff, Relay
from gugabobo.sandbox.runtimes import RUNTIMES, runtime_for
from gugabobo.sandbox.runtimes.base import (
    INSTRUCTIONS_FILE,
    PROMPT_FILE,
    RELAY_PORT,
    SKILLS_FOLDER,
    AgentRequest,
    AgentResult,
    Ending,
)

LONGEST_ANSWER = 100_000


async def attempt(containers: Containers, folder: Path, request: AgentRequest) -> AgentResult:
    settings, endpoint = containers.engine.settings, request.endpoint
    runtime = RUNTIMES[name := runtime_for(endpoint, request.runtime)]
    request = replace(request, instructions=request.instructions + skills_note(request.skills))
    token = f"relay-{secrets.token_hex(24)}"
    redact = Redactor(settings, token, endpoint.key.get_secret_value())
    launch = runtime.launch(request, settings, token)
    budget = settings.runner_budget_usd if request.budget_usd is None else request.budget_usd
    seconds = request.timeout or settings.claude_timeout_seconds
    texts = {INSTRUCTIONS_FILE: request.instructions, PROMPT_FILE: request.prompt, **launch.files}
    files = {path: text.encode(errors="replace") for path, text in texts.items()}
    files |= {
        f"{SKILLS_FOLDER}/{skill.name}/{path}": content
        for skill in request.skills
        for path, content in skill.files.items()
    }
    await llm.load()
    output, cut = Output(), None
    async with await asyncio.to_thread(_client) as client:
        relay = Relay(request, launch, token, budget, redact, client)
        how = Command(launch.argv, folder, seconds, launch.env, files, PROMPT_FILE)
        try:
            async with aclosing(relay):
                await containers.run(replace(how, port=RELAY_PORT, serve=relay.serve), output)
        except CutOff as limit:
            cut = limit.ending
        finally:
            await to_the_end(_keep, request, output, relay.refused, redact)
    done, text = await asyncio.to_thread(runtime.answer, output.stdout)
    ending = cut or (Ending.DONE if done and output.code == 0 else Ending.FAILED)
    if ending is Ending.FAILED:
        if relay.fault:
            raise relay.fault
        if output.code is None:
            raise llm.ModelTimeout(f"{name} with {endpoint.model} did not finish in {seconds:g} s")
        if output.code == NOT_FOUND and not output.stdout + str(output.err):
            raise Refusal("sandbox.no_program", program=launch.argv[0])
        text = text or f"exit {output.code}: {str(output.err)[-LONGEST_ANSWER:]}"
    said = encodable(redact(text[-LONGEST_ANSWER:]).replace("\0", ""))
    return AgentResult(ending, said, len(relay.calls), name)


def skills_note(skills: Sequence[Skill]) -> str:
    """Locked down, a CLI loads no skills by itself."""
    lines = [f"- {s.name} ({SKILLS_FOLDER}/{s.name}/SKILL.md): {s.description}" for s in skills]
    heading = "\n\nSkills. Read the file of each one that bears on the task, and follow it:\n"
    return heading + "\n".join(lines) if lines else ""


@cache
def _certificates() -> SSLContext:
    return httpx.create_ssl_context()


def _client() -> httpx.AsyncClient:
    """The attempt's deadline is the only limit on an answer, as a model can think for minutes."""
    return httpx.AsyncClient(verify=_certificates(), timeout=httpx.Timeout(None, connect=30))


def _keep(
    request: AgentRequest, output: Output, refused: list[str], redact: Callable[[str], str]
) -> None:
    if not (folder := request.transcript):
        return
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    texts = {
        "prompt.md": f"{request.instructions}\n\n---\n\n{request.prompt}",
        "events.jsonl": output.stdout,
        "log.txt": str(output.err) + "".join(f"\nThe relay refused: {why}" for why in refused),
    }
    for name, text in texts.items():
        (folder / name).write_text(redact(text), "utf-8", "replace")

"""Codex. Its own sandbox cannot start in a container this locked, so the container is its wall."""

import json

from gugabobo.config import Settings
from gugabobo.sandbox.runtimes.base import RELAY_URL, TASK_FOLDER, AgentRequest, Launch, events

PROVIDERS: tuple[str, ...] = ("openai",)
_HOME = f"{TASK_FOLDER}/codex"
_CONFIG = f"""
model_provider = "relay"
web_search = "disabled"
check_for_update_on_startup = false

[model_providers.relay]
name = "relay"
base_url = "{RELAY_URL}/v1"
env_key = "RELAY_TOKEN"
wire_api = "responses"
"""


def launch(request: AgentRequest, settings: Settings, token: str) -> Launch:
    model = request.endpoint.name
    argv = ["codex", "exec", "--json", "--skip-git-repo-check", "--ephemeral"]
    argv += ["--sandbox", "danger-full-access", "--model", model, "-"]
    # A JSON string is a TOML string, but for DEL.
    quoted = json.dumps(request.instructions.replace("\x7f", ""), ensure_ascii=False)
    files = {f"{_HOME}/config.toml": f"developer_instructions = {quoted}{_CONFIG}"}
    # It sets up its `apply_patch` command only if its home is outside the temporary folder.
    env = {"CODEX_HOME": _HOME, "TMPDIR": "/tmp/home", "RELAY_TOKEN": token}
    return Launch(argv, env, model, ["/v1/responses"], files)


def answer(stdout: str) -> tuple[bool, str]:
    done, text = False, ""
    for event in events(stdout):
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(said)}}:
                text = said
            case {"type": "turn.completed"}:
                done = True
            case {"type": "turn.failed", "error": {"message": str(cause)}}:
                done, text = False, cause
    return done, text

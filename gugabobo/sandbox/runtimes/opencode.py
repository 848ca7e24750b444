"""OpenCode on an Anthropic-compatible endpoint, with no shell and no web."""

import json

from gugabobo.config import Settings
from gugabobo.sandbox.runtimes.base import (
    INSTRUCTIONS_FILE,
    RELAY_URL,
    SKILLS_FOLDER,
    AgentRequest,
    Launch,
    events,
)

PROVIDERS: tuple[str, ...] = ("anthropic", "deepseek")
_SWITCHED_OFF = ("MODELS_FETCH", "AUTOUPDATE", "PROJECT_CONFIG")


def launch(request: AgentRequest, settings: Settings, token: str) -> Launch:
    model = request.endpoint.name
    options = {"baseURL": f"{RELAY_URL}/v1", "apiKey": token}
    config = {
        "provider": {"anthropic": {"options": options, "models": {model: {}}}},
        "instructions": [INSTRUCTIONS_FILE],
        "permission": {
            "edit": "allow",
            "bash": "deny",
            "webfetch": "deny",
            "external_directory": {f"{SKILLS_FOLDER}/*": "allow"},
        },
    }
    # With no title given, it would spend a call on making one up.
    argv = ["opencode", "run", "--pure", "--format", "json", "--title", "task"]
    argv += ["-m", f"anthropic/{model}", "Do the task that follows."]
    env = {f"OPENCODE_DISABLE_{name}": "1" for name in _SWITCHED_OFF}
    env["OPENCODE_CONFIG_CONTENT"] = json.dumps(config)
    return Launch(argv, env, model, ["/v1/messages"])


def answer(stdout: str) -> tuple[bool, str]:
    done, text = False, ""
    for event in events(stdout):
        match event:
            case {"type": "text", "part": {"text": str(said)}}:
                text = said
            case {"type": "step_finish", "part": {"reason": reason}}:
                done = reason == "stop"
    return done, text

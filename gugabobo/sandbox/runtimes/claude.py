"""Claude Code, with no shell, no MCP server and nothing from the repository's own settings."""

from gugabobo.config import Settings
from gugabobo.sandbox.runtimes.base import (
    INSTRUCTIONS_FILE,
    RELAY_URL,
    SKILLS_FOLDER,
    AgentRequest,
    Launch,
    events,
)

PROVIDERS: tuple[str, ...] = ("anthropic",)


def launch(request: AgentRequest, settings: Settings, token: str) -> Launch:
    return launch_model(request.endpoint.name, request, settings, token)


def launch_model(model: str, request: AgentRequest, settings: Settings, token: str) -> Launch:
    argv = [
        *(settings.claude_bin, "--print", "--restricted", "--safe-mode", "--strict-mcp-config"),
        *("--tools", "Read,Edit,Write,Glob,Grep", "--permission-mode", "acceptEdits"),
        *("--model", model, "--append-system-prompt-file", INSTRUCTIONS_FILE),
        *("--output-format", "stream-json", "--verbose"),
        *(("--add-dir", SKILLS_FOLDER) if request.skills else ()),
    ]
    env = {
        "ANTHROPIC_BASE_URL": RELAY_URL,
        "ANTHROPIC_API_KEY": token,
        "ANTHROPIC_DEFAULT_HAIKU_MODEL": model,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    # The suffix tells Claude Code the size of the context; it does not send it.
    return Launch(argv, env, model.removesuffix("[1m]"), ["/v1/messages"])


def answer(stdout: str) -> tuple[bool, str]:
    last = {event.get("type") == "result": event for event in events(stdout)}.get(True, {})
    return last.get("is_error") is False, str(last.get("result") or "")

"""Any program in the image. What it prints is its answer."""

from gugabobo.config import Settings
from gugabobo.errors import Refusal
from gugabobo.sandbox.runtimes.base import (
    INSTRUCTIONS_FILE,
    PROMPT_FILE,
    RELAY_URL,
    SKILLS_FOLDER,
    AgentRequest,
    Launch,
)

PROVIDERS: tuple[str, ...] = ("anthropic", "openai", "deepseek", "moonshot")


def launch(request: AgentRequest, settings: Settings, token: str) -> Launch:
    if not request.command:
        raise Refusal("sandbox.no_command")
    model = request.endpoint.name
    env = {
        "GUGABOBO_MODEL": model,
        "GUGABOBO_INSTRUCTIONS_FILE": INSTRUCTIONS_FILE,
        "GUGABOBO_PROMPT_FILE": PROMPT_FILE,
        "GUGABOBO_SKILLS_DIR": SKILLS_FOLDER,
        "ANTHROPIC_BASE_URL": RELAY_URL,
        "ANTHROPIC_API_KEY": token,
        "OPENAI_BASE_URL": f"{RELAY_URL}/v1",
        "OPENAI_API_KEY": token,
    }
    paths = ["/v1/messages", "/v1/responses", "/v1/chat/completions"]
    return Launch(request.command, env, model, paths)


def answer(stdout: str) -> tuple[bool, str]:
    return True, stdout.strip()

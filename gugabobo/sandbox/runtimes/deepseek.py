"""DeepSeek, through Claude Code and DeepSeek's Anthropic-compatible endpoint."""

from gugabobo.config import Settings
from gugabobo.sandbox.runtimes import claude
from gugabobo.sandbox.runtimes.base import AgentRequest, Launch

PROVIDERS: tuple[str, ...] = ("deepseek",)
answer = claude.answer


def launch(request: AgentRequest, settings: Settings, token: str) -> Launch:
    name = request.endpoint.name
    model = settings.code_deepseek_runner_model if name == settings.code_deepseek_model else name
    return claude.launch_model(model, request, settings, token)

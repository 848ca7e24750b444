"""What every tool shares: the role check, and refusals as answers."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import wraps

from pydantic_ai import RunContext, Tool

from gugabobo.chat.exchange import Exchange
from gugabobo.errors import Refusal
from gugabobo.people import Role
from gugabobo.people.accounts import actor_for

Context = RunContext[Exchange]
DRAFTED = (
    "Nothing has happened yet. After your answer the owner is shown the draft, its number and how "
    "to confirm it. Do not repeat it, and do not say that it is done."
)


@dataclass(frozen=True)
class ChatTool:
    """`run` is `async def name(ctx: Context, ...) -> str`. The model reads its docstring."""

    run: Callable[..., Awaitable[str]]
    role: Role = Role.USER
    in_order: bool = False
    """Calls that a model makes together run at once, unless one changes what the next reads."""

    def build(self) -> Tool[Exchange]:
        @wraps(self.run)
        async def guarded(ctx: Context, /, **arguments: object) -> str:
            services, actor = ctx.deps.services, ctx.deps.actor
            # The role may have been taken away while the model was thinking.
            now = await services.db.read(
                actor_for, services.settings, actor.platform, actor.user_id
            )
            try:
                now.require(self.role)
                return services.redact(await self.run(ctx, **arguments))
            except Refusal as refusal:
                return services.redact(f"Error: {refusal}")

        return Tool(guarded, takes_ctx=True, max_retries=2, sequential=self.in_order)

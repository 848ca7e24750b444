"""Items with a given status in a GitHub Project. The status moves on claim and on finish."""

from gugabobo.config.policy.sources import BoardSource
from gugabobo.github.projects import Project
from gugabobo.tasks.projects.picking import items
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.scope import Scope
from gugabobo.tasks.projects.sources import Plans, Source
from gugabobo.tasks.tables import TaskStatus, item_subject


def _board(scope: Scope, config: BoardSource) -> Project:
    owner = config.owner or scope.name.partition("/")[0]
    return scope.services.github.project(owner, config.number, config.field)


def _config(plan: Plan) -> BoardSource:
    return BoardSource.model_validate_json(plan.detail["config"])


class Board(Source[BoardSource]):
    async def find(self, search: Search, config: BoardSource) -> Plans:
        board = _board(search, config)
        waiting = await board.items(config.status)
        # Otherwise a mistyped name would find nothing, or fail only once the work is paid for.
        statuses = (config.status, config.running_status, config.done_status, config.failed_status)
        await board.require(*filter(None, statuses))
        for item in waiting:
            if item.repository.lower() != search.name or not item.is_open:
                continue
            subject = item_subject(search.name, item.number)
            key = f"{subject}:board:{item.updated_at.timestamp():.0f}"
            if await search.handled(key):
                search.note("handled", number=item.number)
                continue
            issue = await search.repo.issue(item.number)
            if await items.is_free(search, issue):
                # A board can add strangers' issues by itself, so being on it vouches for none.
                yield await items.plan(
                    search,
                    issue,
                    key=key,
                    choices=search.choices(config),
                    detail={"item": item.id, "config": config.model_dump_json()},
                )

    async def prepare(self, scope: Scope, plan: Plan, token: str) -> Plan | None:
        config = _config(plan)
        wanted = (config.status.casefold(), config.running_status.casefold())
        for item in await _board(scope, config).items():
            if item.id == plan.detail["item"] and (item.status or "").casefold() in wanted:
                return plan
        return None

    async def claimed(self, scope: Scope, plan: Plan) -> None:
        config = _config(plan)
        await _board(scope, config).move(plan.detail["item"], config.running_status)

    async def finished(self, scope: Scope, plan: Plan, status: TaskStatus) -> None:
        config = _config(plan)
        if column := config.done_status if status == TaskStatus.DONE else config.failed_status:
            await _board(scope, config).move(plan.detail["item"], column)


SOURCE = Board()

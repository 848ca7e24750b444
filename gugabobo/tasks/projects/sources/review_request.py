"""Pull requests on which a person with write access has asked the bot's account for a review."""

from gugabobo.tasks.projects.picking import items
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.sources import Plans, Source


class ReviewRequests(Source[None]):
    async def find(self, search: Search, config: None) -> Plans:
        rule = search.policy.rules.review_requests
        if not rule.enabled:
            return
        me = await search.services.github.identity()
        for pull in await search.repo.open_pulls():
            if not any(map(me.is_me, pull.requested_reviewers)):
                continue
            requests = [
                event
                for event in await search.repo.events(pull.number)
                if event.event == "review_requested" and me.is_me(event.reviewer or "")
            ]
            if not requests:
                continue
            issue, asked = await search.repo.issue(pull.number), requests[-1]
            if not (key := await items.fresh_key(search, issue, asked)):
                continue
            if not await search.repo.can_write(asked.actor_login):
                search.note("not_a_writer", number=pull.number, user=asked.actor_login)
                continue
            yield await items.plan(
                search,
                issue,
                key=key,
                asked_at=asked.created_at,
                user=asked.actor_login,
                review=rule.action == "review_pr",
                vouched_at=asked.created_at,
                choices=search.choices(rule),
            )


SOURCE = ReviewRequests()

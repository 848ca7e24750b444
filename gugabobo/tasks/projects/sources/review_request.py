"""Pull requests on which a person with write access has asked the bot's account for a review."""

from gugabobo.tasks.projects import items
from gugabobo.tasks.projects.look import Look
from gugabobo.tasks.projects.sources import Plans, Source


class ReviewRequests(Source[None]):
    async def find(self, look: Look, config: None) -> Plans:
        rule = look.policy.rules.review_requests
        if not rule.enabled:
            return
        me = await look.services.github.identity()
        for pull in await look.repo.open_pulls():
            if not any(map(me.is_me, pull.requested_reviewers)):
                continue
            requests = [
                event
                for event in await look.repo.events(pull.number)
                if event.event == "review_requested" and me.is_me(event.reviewer or "")
            ]
            if not requests:
                continue
            issue, asked = await look.repo.issue(pull.number), requests[-1]
            if not (key := await items.fresh_key(look, issue, asked)):
                continue
            if not await look.repo.can_write(asked.actor_login):
                look.note("not_a_writer", number=pull.number, user=asked.actor_login)
                continue
            review = rule.action == "review_pr"
            yield await items.plan(
                look,
                issue,
                key=key,
                asked_at=asked.created_at,
                user=asked.actor_login,
                review=review,
                trusted=review or await items.trusted(look, issue, asked.created_at),
                choices=look.choices(rule),
            )


SOURCE = ReviewRequests()

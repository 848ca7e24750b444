"""A Slack incoming webhook, with its limits and its plain-text answers."""

import html
import re

from aiohttp import web

from tests.fakes.server import FakeServer

HOOK = "/services/T0TEST/B0TEST/webhook-secret-5d1e"
LONGEST = {"header": 150, "section": 3000}


class FakeSlack(FakeServer):
    def __init__(self):
        super().__init__()
        self.messages = []
        """As a reader sees them."""
        self.links = []
        self.archived = False
        self.app.router.add_post(HOOK, self._post)

    def env(self):
        return {"GUGABOBO_SLACK_WEBHOOK_URL": self.url + HOOK}

    async def _post(self, request):
        if self.archived:
            return web.Response(status=410, text="channel_is_archived")
        body = await request.json()
        blocks = body.get("blocks", [])
        fits = all(0 < len(b["text"]["text"]) <= LONGEST[b["type"]] for b in blocks)
        if not body.get("text") or len(blocks) > 50 or not fits:
            self.violations.append("a payload past Slack's limits")
            return web.Response(status=400, text="invalid_payload")
        self.messages.append("\n".join(self._shown(block["text"]) for block in blocks))
        return web.Response(text="ok")

    def _shown(self, part):
        text = part["text"]
        if part["type"] != "mrkdwn":
            return text
        bare = not part.get("verbatim") and re.search("@(here|channel|everyone)", text)
        if bare or re.search("<[!@#]", text):
            self.violations.append(f"a mention in {text!r}")
        self.links += re.findall(r"<([^|>]*)", text)
        return html.unescape(re.sub(r"<[^|>]*\|?([^>]*)>", r"\1", text))

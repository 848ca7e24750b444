"""Grafana's Alertmanager and data source proxy, and a site whose pages it can also serve."""

import hashlib
import time
from datetime import UTC, datetime

from aiohttp import web

from tests.fakes.server import FakeServer

TOKEN = "glsa_testViewerToken0123456789abcdefgh_0a1b2c3d"


class FakeGrafana(FakeServer):
    def __init__(self):
        super().__init__()
        self.alerts = []
        self.logs = {}
        """For each LogQL query, its lines as (seconds ago, text)."""
        self.metrics = {}
        """For each PromQL query, its values, oldest first."""
        self.pages = {}
        proxy = "/api/datasources/proxy/uid"
        self.app.router.add_get("/api/alertmanager/grafana/api/v2/alerts", self._alerts)
        self.app.router.add_get(proxy + "/loki/loki/api/v1/query_range", self._logs)
        self.app.router.add_get(proxy + "/prom/api/v1/query_range", self._metrics)
        self.app.router.add_get("/site/{name}", self._page)

    def env(self):
        return {"GUGABOBO_GRAFANA_URL": self.url, "GUGABOBO_GRAFANA_TOKEN": TOKEN}

    def fire(self, rule, name, *, summary="", **labels):
        labels = {"__alert_rule_uid__": rule, "alertname": name, **labels}
        self.alerts.append(
            {
                "labels": labels,
                "annotations": {"summary": summary},
                "fingerprint": hashlib.sha256(repr(labels).encode()).hexdigest()[:16],
                "startsAt": datetime.now(UTC).isoformat(timespec="milliseconds")[:-6] + "Z",
                "status": {"state": "active", "silencedBy": [], "inhibitedBy": []},
            }
        )

    def _of(self, rule):
        return [alert for alert in self.alerts if alert["labels"]["__alert_rule_uid__"] == rule]

    def silence(self, rule):
        for alert in self._of(rule):
            alert["status"] |= {"state": "suppressed", "silencedBy": ["silence-1"]}

    def lose_data_source(self, rule):
        for alert in self._of(rule):
            labels = alert["labels"]
            labels |= {"rulename": labels["alertname"], "alertname": "DatasourceError"}

    def clear(self, rule):
        self.alerts = [alert for alert in self.alerts if alert not in self._of(rule)]

    @staticmethod
    def _admit(request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            raise web.HTTPUnauthorized(text='{"message":"Unauthorized"}')

    async def _alerts(self, request):
        self._admit(request)
        hide = request.query.get("silenced") == "false"
        return web.json_response(
            [a for a in self.alerts if not (hide and a["status"]["silencedBy"])]
        )

    @staticmethod
    def _result(kind, result):
        data = {"resultType": kind, "result": result}
        return web.json_response({"status": "success", "data": data})

    async def _logs(self, request):
        self._admit(request)
        query, now = request.query, time.time_ns()
        lines = [(now - int(ago * 1e9), text) for ago, text in self.logs.get(query["query"], ())]
        values = [[str(at), text] for at, text in lines if at >= int(query["start"])]
        streams = [{"stream": {"app": "web"}, "values": values[: int(query["limit"])]}]
        return self._result("streams", streams if values else [])

    async def _metrics(self, request):
        self._admit(request)
        query = request.query
        times = range(int(query["start"]), int(query["end"]) + 1, int(query["step"]))
        values = [[at, str(n)] for at, n in zip(times, self.metrics[query["query"]], strict=False)]
        return self._result("matrix", [{"metric": {"job": "web"}, "values": values}])

    async def _page(self, request):
        if "Authorization" in request.headers:
            self.violations.append("a credential was sent to a competitor's site")
        return web.Response(text=self.pages[request.match_info["name"]], content_type="text/html")

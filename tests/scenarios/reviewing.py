"""A scripted reviewer for the fake models, and files for it to review."""

import re

from gugabobo.tasks.review import prompts

LINES = [f"value_{n} = {n}" for n in range(1, 121)]


def source(**replaced):
    """`source(n13="x")` has `x` as line 13."""
    return "".join(f"{replaced.get(f'n{n}', line)}\n" for n, line in enumerate(LINES, 1))


def finding(line, title, **more):
    usual = {"path": "app.py", "severity": "major", "kind": "bug", "scenario": f"Then: {title}"}
    return usual | {"line": line, "title": title} | more


class Script:
    """Finds `findings`, calls fixed the open ones titled as in `fixed`, and upholds every claim."""

    def __init__(self, world):
        world.configure(language="en")
        self.world = world
        self.findings, self.fixed, self.refuted = [], [], []
        world.models.on(prompts.READ, self._read)
        world.models.on(prompts.REFUTE, self._rule)
        world.models.on(prompts.CONSOLIDATE, {"summary": "The whole of it."})

    @property
    def readings(self):
        return [call for call in self.world.models.calls if prompts.READ in call.system]

    def _read(self, call):
        listed = re.findall(r"(?m)^\[(\d+)\] \S+ (.*?):", call.prompt)
        fixed = [int(number) for number, title in listed if title in self.fixed]
        return {"summary": "A change.", "findings": self.findings, "fixed": fixed}

    def _rule(self, call):
        claims = re.findall(r"(?m)^# Claim (\d+)\n\S+ (.*)", call.prompt)
        rulings = [
            {"id": int(number), "reason": "traced", "stands": title not in self.refuted}
            for number, title in claims
        ]
        return {"rulings": rulings}

    async def scan(self, **how):
        return (await self.world.cli("review", "scan", "--json", **how)).json

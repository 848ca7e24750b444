"""A small repository with a bug, and scripted models that judge, fix and review it."""

from gugabobo.tasks.review import prompts

BROKEN = "def mean(numbers):\n    return sum(numbers) / (len(numbers) + 1)\n"
MENDED = "def mean(numbers):\n    return sum(numbers) / len(numbers)\n"
TEST = """\
import unittest

from stats import mean


class Mean(unittest.TestCase):
    def test_mean(self):
        self.assertEqual(mean([2, 4]), 3)
"""
FILES = {
    "stats.py": BROKEN,
    "Makefile": "test:\n\tpython3 -B -m unittest discover -s tests -t . -p '*.py'\n",
    "tests/__init__.py": "",
}
FIX = {"stats.py": MENDED, "tests/means.py": TEST}
TITLE = "mean() is too low"
BODY = "mean([2, 4]) gives 2.0, and should give 3."
REPORT = {
    "success": True,
    "title": "Divide by the count",
    "summary": "The divisor was one too many.",
}
JUDGE = "You triage a GitHub issue"


def prepare(world, image, files=FILES, fix=FIX, **how):
    """Gives the repository, in which the bot may fix issues."""
    world.configure(
        runner_container_image=image,
        github_issue_auto_fix_repositories="Acme/Stats",
        merge_poll_seconds=0.2,
    )
    verdict = {"worthwhile": True, "confidence": 0.9, "rationale": "A small, testable bug."}
    world.models.on(JUDGE, verdict)
    world.models.on(prompts.READ, {"summary": "The divisor is now right.", "findings": []})
    world.models.codes(files=fix, says=REPORT)
    return world.github.repository("stats", files=files, **how)


def judgements(world):
    return [call for call in world.models.calls if JUDGE in call.system]

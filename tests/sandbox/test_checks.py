"""Checks and proof, with real toolchains in the real container."""

import pytest

from gugabobo.locales import Catalog
from gugabobo.sandbox import CheckConfig, Outcome, Proof, Verdict
from tests import buggy_projects


@pytest.fixture
def checking(sandbox, repository, runner_image):
    async def run(files, config=None):
        async with sandbox.workspace(repository.remote, name="task-1") as workspace:
            await workspace.apply(repository.patch(files))
            return await workspace.check(config)

    return run


def outcomes(verdict):
    return [check.outcome for check in verdict.checks]


def unit_test(name, condition):
    return (
        "import unittest\nfrom sums import add\n"
        f"class Test(unittest.TestCase):\n    def test_{name}(self): assert {condition}\n"
    )


@pytest.mark.slow
async def test_a_failure_of_the_base_hides_no_new_one_and_proves_nothing(repository, checking):
    repository.push(
        {
            "sums.py": "def add(a, b): return a - b\n",
            "test_old.py": unit_test("old", "False"),
            "test_zero.py": unit_test("zero", "add(1, 0) == 1"),
        }
    )
    config = CheckConfig(setup=[], checks=["python -m unittest"])
    fix = {"sums.py": "def add(a, b): return a + b\n"}

    proven = await checking(fix | {"test_new.py": unit_test("new", "add(1, 2) == 3")}, config)
    assert (proven.proof, outcomes(proven)) == (Proof.PROVEN, [Outcome.ALREADY_FAILING])
    assert proven.proving_tests == ("test_new (test_new.Test.test_new)",)
    assert Verdict.model_validate(proven.model_dump(mode="json")) == proven

    idle = await checking(fix | {"test_new.py": unit_test("new", "add(0, 0) == 0")}, config)
    assert idle.proof is Proof.CHECKS_ONLY

    broken = await checking({"sums.py": "def add(a, b): return 0\n"}, config)
    assert (broken.proof, outcomes(broken)) == (Proof.UNCHECKED, [Outcome.FAILED])
    assert broken.failures[0].failing == ("test_zero (test_zero.Test.test_zero)",)
    assert "New failure: test_zero" in broken.feedback and "AssertionError" in broken.feedback


@pytest.mark.slow
async def test_what_cannot_be_checked_is_never_a_pass(repository, checking):
    repository.push({"README.md": "Nothing to run.\n"})
    edit = {"README.md": "Edited.\n", "Makefile": "test:\n\ttrue\n"}
    verdicts = [await checking(edit), await checking(edit, CheckConfig([], ["false"]))]
    repository.push({"Makefile": "test:\n\tabsent-compiler\n"})
    verdicts.append(await checking({"README.md": "Edited.\n"}))
    repository.push({"Cargo.toml": "[package]\n", "package.json": '{"scripts": {"test": "x"}}'})
    verdicts.append(await checking(edit))

    assert {verdict.proof for verdict in verdicts} == {Proof.UNCHECKED}
    missing = Outcome.NO_TOOLCHAIN
    expected = [[], [Outcome.ALREADY_FAILING], [missing], [missing, missing]]
    assert list(map(outcomes, verdicts)) == expected
    assert "cargo fetch" in verdicts[-1].checks[1].render(Catalog("zh"))


@pytest.mark.slow
async def test_dependencies_come_from_the_base_once_and_a_check_cannot_alter_them(
    sandbox, repository, runner_image
):
    install = "mkdir vendor; echo $0-$(date +%N) | tee vendor/lib /dependencies/lib\n"
    repository.push({"install.sh": install})
    repository.push({"install.sh": "exit 1\n"}, "fix")
    check = "cat vendor/lib /dependencies/lib; echo x > vendor/lib; ! touch /dependencies/lib"
    config, seen = CheckConfig(["sh install.sh"], [check]), []
    for _ in range(2):
        async with sandbox.workspace(repository.remote, "fix", name="task-1", base="main") as ws:
            seen += (await ws.check(config)).checks
    assert seen[0] == seen[1] and seen[0].outcome is Outcome.PASSED
    assert seen[0].output.count("install.sh-") == 2
    async with sandbox.workspace(repository.remote, "fix", name="task-1") as ws:
        assert outcomes(await ws.check(config)) == [Outcome.SETUP_FAILED]


@pytest.mark.slow
async def test_go_failures_and_build_errors_are_understood(repository, checking):
    repository.push(buggy_projects.go()[0])
    verdict = await checking({"sums_test.go": buggy_projects.GO_TEST})
    assert "wrong sum" in verdict.feedback
    repository.push({"sums_test.go": buggy_projects.GO_TEST})
    assert outcomes(await checking({"sums.go": f"{buggy_projects.GO}not go"})) == [Outcome.FAILED]


@pytest.mark.slow
async def test_a_new_failure_stands_out_among_those_of_a_real_release(repository, checking):
    repository.push(buggy_projects.jinja()[0])
    verdict = await checking({"tests/test_spaces.py": buggy_projects.JINJA_TEST})
    assert [check.failing for check in verdict.failures] == [("tests/test_spaces.py::test_plus",)]
    assert verdict.checks[-1].output.count("FAILED") > 1  # the release's own tests see the bug too


@pytest.mark.slow
async def test_a_key_that_a_check_prints_is_masked(repository, checking, settings):
    key = settings.github_token.get_secret_value()
    repository.push({"token.txt": f"The token is {key}.\n"})
    config = CheckConfig(setup=[], checks=["cat token.txt && test ! -e broken"])
    kept = (await checking({"broken": "1"}, config)).model_dump_json()
    assert "The token is [redacted]." in kept and key not in kept

"""Runs the checks, each time on a fresh checkout, so that only what would be committed counts."""

import asyncio
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gugabobo.config.redaction import Redactor
from gugabobo.sandbox.changes import is_test
from gugabobo.sandbox.checks import failures, mirrors, suites
from gugabobo.sandbox.checks.dependencies import Dependencies, Installed, SetupFailed
from gugabobo.sandbox.checks.suites import DEPENDENCIES, OFFLINE, PRELUDE, PYTEST, Suite
from gugabobo.sandbox.checks.verdicts import CheckConfig, CheckResult, Outcome, Proof, Verdict
from gugabobo.sandbox.containers import Command, Containers, Output
from gugabobo.sandbox.inside import NOT_FOUND
from gugabobo.sandbox.trees import Trees

LONGEST_OUTPUT = 6000
MOST_NAMES = 50
PYTEST_FOUND_NO_TESTS = 5
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# Make answers 2 whatever its recipe's error was.
_MAKE_FOUND_NO_PROGRAM = re.compile(r"^make.*Error 127$", re.M)


@dataclass(frozen=True)
class Run:
    code: int | None
    text: str
    failing: Counter[str]


class Checker:
    def __init__(self, trees: Trees, containers: Containers, dependencies: Path) -> None:
        self._trees = trees
        self._containers = containers
        self._settings = containers.engine.settings
        self._dependencies = Dependencies(trees, containers, dependencies)
        self._on_base: dict[tuple[object, ...], list[Run]] = {}

    async def verdict(self, base: str, content: str, config: CheckConfig) -> Verdict:
        blobs = await self._trees.listing(base)
        texts = {name: await self._trees.read(base, name) or "" for name in suites.READ}
        now = await self._trees.listing(content)
        tests = {p: p in blobs for p, blob in now.items() if blobs.get(p) != blob and is_test(p)}
        results: list[CheckResult] = []
        proving: list[str] = []
        for suite in suites.plan(config, blobs, texts):
            try:
                installed = await self._dependencies.ensure(suite, base, blobs)
            except SetupFailed as failure:
                run = await asyncio.to_thread(self._read, failure.output)
                outcome = Outcome.NO_TOOLCHAIN if run.code == NOT_FOUND else Outcome.SETUP_FAILED
                command = " && ".join(suite.setup)
                results.append(CheckResult(command=command, outcome=outcome, output=run.text))
                continue
            after = await self._run(installed, content, suite.checks)
            before = after
            if any(run.code != 0 for run in after):
                before = await self._run_on_base(installed, base, suite.checks)
            results += map(_judged, suite.checks, before, after)
            if tests and _are_sound(results):
                proving += await self._prove(suite, installed, base, content, tests, after)
        if not _are_sound(results):
            return Verdict(proof=Proof.UNCHECKED, checks=tuple(results))
        proof = Proof.PROVEN if proving else Proof.CHECKS_ONLY
        return Verdict(
            proof=proof, checks=tuple(results), proving_tests=tuple(proving[:MOST_NAMES])
        )

    async def _prove(
        self,
        suite: Suite,
        installed: Installed,
        base: str,
        content: str,
        tests: dict[str, bool],
        after: list[Run],
    ) -> list[str]:
        """The tests that fail when only the test files are changed, and neither with the whole
        change nor on the base as it is. `tests` says of each file whether the base has it."""
        commands = on_base = suite.checks
        modules = [path for path in tests if suites.PYTEST_MODULE.search(path)]
        if modules and PYTEST in suite.checks:
            # Pytest can run the changed files alone, which spares two runs of the whole suite.
            commands, on_base = _pytest(modules), _pytest([p for p in modules if tests[p]])
            after = await self._run(installed, content, commands)
        mixed = await self._trees.with_paths_of(base, content, list(tests))
        before = await self._run(installed, mixed, commands)
        if all(run.code == 0 for run in before):
            return []
        plain = await self._run_on_base(installed, base, on_base) or [Run(0, "", Counter())]
        return [
            name
            for command, *runs in zip(commands, plain, before, after, strict=True)
            if re.search("test|spec|make check|tox", command)  # a linter's complaint proves nothing
            for name in _mended(command, *runs)
        ]

    async def _run_on_base(
        self, installed: Installed, base: str, commands: tuple[str, ...]
    ) -> list[Run]:
        if (key := (installed, base, commands)) not in self._on_base:
            self._on_base[key] = await self._run(installed, base, commands) if commands else []
        return self._on_base[key]

    async def _run(self, installed: Installed, tree: str, commands: Sequence[str]) -> list[Run]:
        seconds, runs = self._settings.runner_check_timeout_seconds, []
        mounts = {DEPENDENCIES: installed.mounted}
        async with self._trees.checkout(tree, over=installed.left_in_tree) as checkout:
            for command in commands:
                argv = ["sh", "-c", PRELUDE + command]
                how = Command(argv, checkout.folder, seconds, OFFLINE, mounts=mounts)
                runs.append(await asyncio.to_thread(self._read, await self._containers.run(how)))
        return runs

    def _read(self, output: Output) -> Run:
        redact = Redactor(self._settings, *mirrors.secrets(self._settings))
        text, code = redact(_COLOUR.sub("", output.stdout)), output.code
        if code is None:
            text += f"\nStopped after {self._settings.runner_check_timeout_seconds:g} s."
        elif code and _MAKE_FOUND_NO_PROGRAM.search(text[-500:]):
            code = NOT_FOUND
        return Run(code, text[-LONGEST_OUTPUT:], failures.named(text) if code else Counter())


def _pytest(paths: list[str]) -> tuple[str, ...]:
    return (f"{PYTEST} {shlex.join(f'./{path}' for path in paths)}",) if paths else ()


def _judged(command: str, before: Run, after: Run) -> CheckResult:
    failing = after.failing
    if after.code == 0:
        outcome = Outcome.PASSED
    elif before.code == after.code == NOT_FOUND:
        outcome = Outcome.NO_TOOLCHAIN
    elif before.code == after.code == PYTEST_FOUND_NO_TESTS and "pytest" in command:
        outcome = Outcome.NO_TESTS
    elif (
        before.code == after.code
        and not failing - before.failing
        and (failing or not before.failing)
    ):
        outcome = Outcome.ALREADY_FAILING
    else:
        outcome, failing = Outcome.FAILED, failing - before.failing
    names = tuple(failing)[:MOST_NAMES]
    return CheckResult(command=command, outcome=outcome, output=after.text, failing=names)


def _are_sound(results: list[CheckResult]) -> bool:
    """A failure with no names could hide a new one behind the base's."""
    said = [result for result in results if result.outcome is not Outcome.NO_TESTS]
    return bool(said) and all(
        one.outcome is Outcome.PASSED or (one.outcome is Outcome.ALREADY_FAILING and one.failing)
        for one in said
    )


def _mended(command: str, plain: Run, before: Run, after: Run) -> list[str]:
    if not before.code or (
        after.code != 0 and (not after.failing or after.failing - plain.failing)
    ):
        return []
    if before.failing:
        return list(before.failing - plain.failing - after.failing)
    return [command] if plain.code == after.code == 0 else []

"""How a repository is set up and checked: as configured, or as its base commit suggests."""

import json
import re
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from gugabobo.plumbing import pick
from gugabobo.sandbox.checks.verdicts import CheckConfig

DEPENDENCIES = "/dependencies"
_ENVIRONMENT = {
    "CI": "true",
    "NO_COLOR": "1",
    "VIRTUAL_ENV": f"{DEPENDENCIES}/venv",
    "UV_PROJECT_ENVIRONMENT": f"{DEPENDENCIES}/venv",
    "UV_PYTHON_INSTALL_DIR": f"{DEPENDENCIES}/python",
    "UV_COMPILE_BYTECODE": "1",
    "UV_NO_CACHE": "1",
    "PIP_NO_CACHE_DIR": "1",
    "GOMODCACHE": f"{DEPENDENCIES}/go",
    "GOCACHE": "/workspace/.gocache",  # so that each check starts from what the set-up compiled
    "GOFLAGS": "-modcacherw",
    "CARGO_HOME": f"{DEPENDENCIES}/cargo",
}
# There is no `.git` to read a version from.
INSTALLING = _ENVIRONMENT | {"SETUPTOOLS_SCM_PRETEND_VERSION": "9999"}
OFFLINE = _ENVIRONMENT | {"GOPROXY": "off", "CARGO_NET_OFFLINE": "true", "UV_NO_SYNC": "1"}
PRELUDE = f'export PATH="{DEPENDENCIES}/venv/bin:$PATH"; exec 2>&1\n'
PYTEST = "python -m pytest -q -rfE --tb=short --maxfail=0 --continue-on-collection-errors"
PYTEST_MODULE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")
READ = ("pyproject.toml", "package.json", "Makefile")
_TEST_GROUPS = ("test", "tests", "testing")
_REQUIREMENTS = re.compile(
    r"((dev|tests?)[-_])?requirements([-_/](dev|tests?|testing|base))?\.txt|tests?/requirements\.txt"
)


@dataclass(frozen=True)
class Suite:
    setup: tuple[str, ...]
    checks: tuple[str, ...]
    inputs: str
    """A pattern for the paths whose content decides what the set-up installs."""


def plan(config: CheckConfig, paths: Mapping[str, str], texts: Mapping[str, str]) -> list[Suite]:
    """`texts` holds the files named in `READ`, empty where the base has none."""
    found = [suite for detect in _DETECTORS if (suite := detect(paths, texts))]
    if not any(suite.checks for suite in found) and (make := _make(texts["Makefile"])):
        found = [replace(_joined(found), checks=make)]
    if config.setup is None and config.checks is None:
        return [suite for suite in found if suite.checks]
    suite = _joined(found)
    if config.setup is not None:
        # The image's own Python is read-only, so `pip install` needs somewhere else to go.
        is_python = _python(paths, texts) or re.search("pip|python|uv ", " ".join(config.setup))
        first = [f"python3 -m venv {DEPENDENCIES}/venv"] if config.setup and is_python else []
        suite = replace(suite, setup=(*first, *config.setup), inputs=".*")
    if config.checks is not None:
        suite = replace(suite, checks=tuple(config.checks))
    return [suite] if suite.checks else []


def _joined(suites: list[Suite]) -> Suite:
    return Suite(
        tuple(command for suite in suites for command in suite.setup),
        tuple(command for suite in suites for command in suite.checks),
        "|".join(suite.inputs for suite in suites),
    )


def _table(value: Any, *keys: str) -> dict[str, Any]:
    return found if isinstance(found := pick(value, *keys), dict) else {}


def _for_tests(names: Mapping[str, object]) -> list[str]:
    return [name for name in _TEST_GROUPS if name in names] or ["dev"] * ("dev" in names)


def _python(paths: Mapping[str, str], texts: Mapping[str, str]) -> Suite | None:
    try:
        project = tomllib.loads(texts["pyproject.toml"])
    except ValueError:
        project = {}
    requirements = [path for path in paths if _REQUIREMENTS.fullmatch(path)]
    if any("test" in path for path in requirements):
        requirements = [path for path in requirements if "dev" not in path]
    is_package = "setup.py" in paths or "build-system" in project
    has_tests = any(map(PYTEST_MODULE.search, paths))
    if not (project or requirements or is_package or has_tests):
        return None
    extras = _for_tests(_table(project, "project", "optional-dependencies"))
    groups = [f"--group={name}" for name in _for_tests(_table(project, "dependency-groups"))]
    uses_ruff = bool(_table(project, "tool", "ruff")) or bool(
        {"ruff.toml", ".ruff.toml"} & {*paths}
    )
    wanted = ["pytest", *["ruff"] * uses_ruff]
    if "uv.lock" in paths:
        first = ["uv", "sync", "--frozen", *groups, *(f"--extra={name}" for name in extras)]
    else:
        first = ["uv", "venv", f"{DEPENDENCIES}/venv"]
        wanted += [*groups, *(f"--requirement={path}" for path in requirements)]
        if is_package:
            # The extras of a `setup.py` cannot be read here; uv skips those that it lacks.
            wanted += ["--editable", f".[{','.join(extras or _TEST_GROUPS)}]"]
        elif "project" in project:
            wanted += ["--requirement=pyproject.toml", *(f"--extra={name}" for name in extras)]
    return Suite(
        (shlex.join(first), shlex.join(["uv", "pip", "install", *wanted])),
        (*["ruff check --output-format=concise ."] * uses_ruff, PYTEST),
        r"(.*/)?(pyproject\.toml|setup\.(py|cfg)|uv\.lock|.*(requirements|constraints).*\.txt)"
        # An editable install compiles these, and lists the top-level packages.
        r"|.*\.(c|cc|cpp|h|pyx|rs)|(src/)?[^/]*/__init__\.py",
    )


def _node(paths: Mapping[str, str], texts: Mapping[str, str]) -> Suite | None:
    try:
        scripts = _table(json.loads(texts["package.json"]), "scripts")
    except ValueError:
        return None
    installers = {
        "package-lock.json": "npm ci --no-audit --no-fund",
        "pnpm-lock.yaml": "npx --yes pnpm@9 install --frozen-lockfile",
        "yarn.lock": "npx --yes yarn@1 install --frozen-lockfile",
    }
    known = (command for lock, command in installers.items() if lock in paths)
    usable = [name for name, script in scripts.items() if "no test specified" not in str(script)]
    return Suite(
        (next(known, "npm install --no-audit --no-fund"),),
        tuple(f"npm run {name}" for name in ("lint", "typecheck", "test") if name in usable),
        r"(.*/)?(package(-lock)?\.json|pnpm-.*\.yaml|yarn\.lock|\.npmrc)",
    )


def _go(paths: Mapping[str, str], _: Mapping[str, str]) -> Suite | None:
    setup = ("go mod download", "go test -exec=true ./... || true")
    suite = Suite(setup, ("go test -count=1 ./...",), r"(.*/)?go\.(mod|sum|work)")
    return suite if "go.mod" in paths else None


def _rust(paths: Mapping[str, str], _: Mapping[str, str]) -> Suite | None:
    check = "cargo test --workspace --no-fail-fast"
    setup = ("cargo fetch", "cargo test --workspace --no-run || true")
    suite = Suite(setup, (check,), r"(.*/)?Cargo\.(toml|lock)")
    return suite if "Cargo.toml" in paths else None


def _make(makefile: str) -> tuple[str, ...]:
    targets = [name for name in ("test", "check") if re.search(rf"(?m)^{name}\s*:(?!=)", makefile)]
    return tuple(f"make {name}" for name in targets[:1])


_DETECTORS = (_python, _node, _go, _rust)

"""PR-Agent, installed from PyPI into a scratch environment and run on a checkout."""

import subprocess
import sys
from pathlib import Path

VERSION = "0.49.0"
ANSWER = "review:\n  key_issues_to_review: []\n  security_concerns: 'No'\n"
EVERYTHING = {
    "PR_REVIEWER__ENABLE_LARGE_PR_CHUNKING": "true",
    "PR_REVIEWER__MAX_NUMBER_OF_CALLS": "1000",
}
"""The settings with which it reads a whole diff."""


def install(scratch: Path) -> Path:
    """On this interpreter, so that CPU times compare. PR-Agent needs Python 3.12 or later."""
    home = scratch / "pr-agent"
    if not (home / "bin" / "pr-agent").exists():
        uv = (sys.executable, "-m", "uv", "--quiet")
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, home], check=True)
        package = f"pr-agent=={VERSION}"
        subprocess.run([*uv, "pip", "install", "--python", home, package], check=True)
    return home


def command(home: Path) -> list[str]:
    return [str(home / "bin" / "pr-agent"), "--pr_url=main", "review"]


def environment(home: Path, url: str, key: str) -> dict[str, str]:
    (tokenizers,) = home.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers")
    return {
        "CONFIG__GIT_PROVIDER": "local",
        "OPENAI__KEY": key,
        "OPENAI__API_BASE": url,
        "LITELLM_LOCAL_MODEL_COST_MAP": "true",
        "TIKTOKEN_CACHE_DIR": str(tokenizers),
    }

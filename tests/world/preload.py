"""What the process that others are forked from imports."""

import gc
from importlib import import_module
from pkgutil import walk_packages

import_module("gugabobo.llm")
for name in ("gugabobo.chat.agent", "gugabobo.cli.serve"):
    import_module(name)
for name in ("gugabobo.tasks", "gugabobo.web", "gugabobo_telegram", "gugabobo_onebot"):
    for module in walk_packages(import_module(name).__path__, f"{name}."):
        if ".sources." not in module.name:  # A test shows that these load only when used.
            import_module(module.name)
for name in ("alembic.command", "docker", "litellm", "pytest", "markdown_it", "genai_prices.data"):
    import_module(name)
gc.freeze()

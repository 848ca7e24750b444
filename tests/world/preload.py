"""What the process that others are forked from imports."""

import gc
from importlib import import_module

import_module("gugabobo.llm")
for name in ("gugabobo.chat.agent", "gugabobo.cli.serve", "gugabobo.web.gateway"):
    import_module(name)
import_module("gugabobo_telegram.client")
for name in ("alembic.command", "docker", "litellm", "pytest"):
    import_module(name)
gc.freeze()

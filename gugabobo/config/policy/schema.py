"""JSON Schemas for editors. `python -m gugabobo.config.policy.schema FOLDER` writes them."""

import json
import sys
from pathlib import Path

from gugabobo.config.policy.agents import Agent
from gugabobo.config.policy.document import Rules
from gugabobo.config.policy.projects import Project


def schemas() -> dict[str, str]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{model.__name__.lower()}.json": json.dumps(dialect | model.model_json_schema(), indent=1)
        + "\n"
        for model in (Agent, Project, Rules)
    }


if __name__ == "__main__":
    for name, text in schemas().items():
        Path(sys.argv[1], name).write_text(text, "utf-8")

"""What each setting means: the docstring under its field."""

import ast
import inspect
import tomllib
from functools import cache
from itertools import pairwise
from pathlib import Path

from gugabobo.config import catalogue
from gugabobo.config.environment import variable
from gugabobo.locales import Language

CHINESE = Path(__file__).parent / "settings" / "zh.toml"


@cache
def descriptions(language: Language = "en") -> dict[str, str]:
    """By the variable's full name."""
    found = {}
    for area in catalogue.areas():
        (definition,) = ast.parse(inspect.getsource(area)).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(words))):
                    found[variable(name)] = " ".join(words.split())
    if language == "zh":
        translated = tomllib.loads(CHINESE.read_text("utf-8"))
        found |= {variable(name): words for name, words in translated.items()}
    return found

"""What each setting means: the docstring under its field."""

import ast
import inspect
from functools import cache
from itertools import pairwise

from gugabobo.config.environment import variable
from gugabobo.config.settings import Settings


@cache
def descriptions() -> dict[str, str]:
    """By the variable's full name."""
    found = {}
    for area in Settings.__bases__:
        (definition,) = ast.parse(inspect.getsource(area)).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(words))):
                    found[variable(name)] = " ".join(words.split())
    return found

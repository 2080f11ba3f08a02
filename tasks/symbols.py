"""The locations in Python source, found from its syntax tree. Nothing here runs the code."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping

from .errors import TaskError

MODULE = "<module>"


def symbols(file: str, source: str) -> dict[str, list[str]]:
    """Each location in a file, in source order, with its statements in a comparable form.

    A location is a function, a method, a class that has statements of its own, or the file's
    top level. Nested functions belong to the function that holds them.
    """
    found = defaultdict(list)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        for symbol, statement in _owners(_WithoutBareStrings().visit(tree).body, MODULE):
            found[f"{file}::{symbol}"].append(ast.dump(statement))
    except SyntaxError as error:
        raise TaskError(f"{file}, line {error.lineno or 1}: {error.msg}. It must be valid Python.") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise TaskError(f"{file} cannot be parsed as Python: {error}") from None
    return dict(found)


def changed(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """The locations that differ once the files in `after` replace those in `before`.

    Comments, docstrings, formatting, new symbols and added imports are not changes.
    """
    locations = []
    for file in sorted(before.keys() & after.keys()):
        new = symbols(file, after[file])
        for location, old in symbols(file, before[file]).items():
            kept = [dump for dump in new.get(location, []) if dump in old or not dump.startswith("Import")]
            if kept != old:
                locations.append(location)
    return locations


def _owners(body: list[ast.stmt], scope: str) -> Iterator[tuple[str, ast.AST]]:
    prefix = "" if scope == MODULE else f"{scope}."
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            for part in (*node.decorator_list, *node.bases, *node.keywords):
                yield prefix + node.name, part
            yield from _owners(node.body, prefix + node.name)
        elif isinstance(node, ast.ImportFrom):
            # One statement a name, so that importing one more is an addition and not a change.
            yield from ((scope, ast.ImportFrom(node.module, [name], node.level)) for name in node.names)
        else:
            yield scope, node


class _WithoutBareStrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        bare = isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
        return None if bare else node

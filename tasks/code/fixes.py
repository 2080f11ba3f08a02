"""A fix to a task's source: which locations it changes, and how two fixes combine.

Syntax trees are compared, so comments and formatting do not count.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache

from .symbols import MODULE, symbols


@dataclass(frozen=True)
class Fix:
    part: str  # its place in the task's folder
    files: dict[str, str]  # only those that it adds or really alters
    locations: list[str]


@dataclass
class _Content:
    """A location's code, in a form that can be compared."""

    statements: list[tuple[str, frozenset[str]]] = field(default_factory=list)  # and the names each assigns
    imports: dict[str, str] = field(default_factory=dict)  # where each name comes from

    def is_edited_in(self, now: "_Content", moved: set[str]) -> bool:
        """Whether `now` alters this code, and does not merely add names or import the `moved` ones anew."""
        known = set(self.imports).union(*(names for _, names in self.statements))
        kept = [(dump, names) for dump, names in now.statements if not names or names & known]
        rebound = {name for name, origin in self.imports.items() if now.imports.get(name, origin) != origin}
        return bool(rebound - moved) or kept != self.statements


def make_fix(part: str, source: Mapping[str, str], files: Mapping[str, str]) -> Fix:
    altered = {
        name: text
        for name, text in files.items()
        if name not in source or not same_program(name, source[name], text)
    }
    return Fix(part, altered, changed(source, altered))


def combine(source: Mapping[str, str], one: Fix, other: Fix) -> dict[str, str] | None:
    """The files with both fixes made, or None if the two rewrite the same statement."""
    files = one.files | other.files
    for name in one.files.keys() & other.files.keys():
        # One layout for all three, or a fix that also reformats the file would collide with any other.
        lines, ours, theirs = (
            ast.unparse(ast.parse(text)).splitlines()
            for text in (source.get(name, ""), one.files[name], other.files[name])
        )
        edits = _edits(lines, ours) | _edits(lines, theirs)
        untouched = len(lines)  # the edits are made from the end, so the lines above keep their numbers
        for start, end, replacement in sorted(edits, reverse=True):
            if end > untouched:
                return None
            lines[start:end] = replacement
            untouched = start
        files[name] = "\n".join(lines) + "\n"
    return files


def changed(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """The locations of `before` that differ once the files in `after` replace its own.

    What merely serves an edit is not a change: a new function or constant, an import gained or lost.
    If a fix has nothing else, it changes the class or top level that those belong to.
    A function that went to another file is compared with what it is there.
    """
    edited, extended = [], []
    homeless = False  # whether the fix adds something that no location stands for
    olds = {file: _contents(file, before[file]) for file in sorted(before.keys() & after.keys())}
    news = {file: _contents(file, source) for file, source in after.items()}
    moved = _moved(olds, news)
    moved_names = {_symbol(location).partition(".")[0] for location in moved}
    for file, old in olds.items():
        new = news[file]
        added = new.keys() - old.keys()
        parents = set(map(_parent, added))
        # A class that has only methods is no location, so nothing stands for what is added to it.
        plain_classes = set(map(_parent, old)) - {*old, f"{file}::{MODULE}"}
        if not plain_classes.isdisjoint(added | parents):
            homeless = True
        for location, was in old.items():
            now = new.get(location) or moved.get(location, _Content())
            if was.is_edited_in(now, moved_names):
                edited.append(location)
            elif was != now or location in parents:
                extended.append(location)
    return edited if edited or homeless else extended


def same_program(file: str, one: str, other: str) -> bool:
    return one == other or _contents(file, one) == _contents(file, other)


def _edits(before: list[str], after: list[str]) -> set[tuple[int, int, tuple[str, ...]]]:
    """The start and end of each run of lines that differs, with the lines that replace it."""
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return {
        (start, end, tuple(after[first:last])) for tag, start, end, first, last in steps if tag != "equal"
    }


def _moved(olds: dict[str, dict[str, _Content]], news: dict[str, dict[str, _Content]]) -> dict[str, _Content]:
    """Each location that left its file, with its content in the one other file that gained its name."""
    arrivals = defaultdict(list)
    for file, new in news.items():
        for location in new.keys() - olds.get(file, {}).keys():
            arrivals[_symbol(location)].append(new[location])
    moved = {}
    for file, old in olds.items():
        for location in old.keys() - news[file].keys():
            found = arrivals[_symbol(location)]
            if _symbol(location) != MODULE and len(found) == 1:
                moved[location] = found[0]
    return moved


def _symbol(location: str) -> str:
    return location.rpartition("::")[2]


@lru_cache(512)  # each of a task's fixes asks about the same files, several times
def _contents(file: str, source: str) -> dict[str, _Content]:
    contents = {}
    for location, nodes in symbols(file, source).items():
        content = contents[location] = _Content()
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                content.imports.update(_imports(node))
            elif not isinstance(node, ast.Pass):
                content.statements.append((ast.dump(_WithoutPass().visit(node)), _assigned(node)))
    return contents


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with where it comes from."""
    package = f"{'.' * node.level}{node.module or ''}:" if isinstance(node, ast.ImportFrom) else ""
    for alias in node.names:
        origin = package + alias.name
        if alias.name == "*":
            yield origin, origin
        else:
            yield alias.asname or alias.name, origin


def _assigned(node: ast.AST) -> frozenset[str]:
    """The names that a statement assigns, if that is all that it does."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return frozenset([name])
    return frozenset()


def _parent(location: str) -> str:
    file, _, symbol = location.rpartition("::")
    return f"{file}::{symbol.rpartition('.')[0] or MODULE}"


class _WithoutPass(ast.NodeTransformer):
    """Takes every `pass` out of a tree, since a docstring may take the place of one."""

    def visit_Pass(self, node: ast.Pass) -> None:
        return None

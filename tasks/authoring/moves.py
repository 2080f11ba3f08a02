"""Undoing the part of a fix that only moves files, so that what remains is the change to their code."""

import ast
from collections.abc import Mapping
from difflib import SequenceMatcher
from os.path import commonprefix
from pathlib import PurePosixPath

from ..code.project import root_of
from ..code.symbols import MODULE, bare_parse, locations

Dotted = tuple[str, ...]
ALIKE = 0.5  # the share of their lines, or of their functions, that makes two files one


class Moves:
    """The files that a fix moved or renamed, found by comparing the source before and after it."""

    def __init__(self, before: Mapping[str, str], after: Mapping[str, str]) -> None:
        self.before, self.after = before, after
        self.old_names = _pair(before, after)  # by new name
        self._old_modules = {_module(new): _module(old) for new, old in self.old_names.items()}
        self._imported_as: dict[Dotted, Dotted] = {}
        for new, old in self.old_names.items():
            # src/shop/cart.py may be imported as src.shop.cart or as shop.cart, so both names are mapped. The
            # old name drops the same leading folders if it has them, and otherwise those above its own root.
            now, was = _module(new), _module(old)
            for top in range(len(root_of(new, after).parts) + 1):
                start = top if was[:top] == now[:top] else len(root_of(old, before).parts)
                self._imported_as[now[top:]] = was[start:]

    def undone(self) -> dict[str, str]:
        """The fixed version, with every file at its old path."""
        files = {
            self.old_names.get(name, name): self.rewrite(name, text) for name, text in self.after.items()
        }
        # A file whose functions went into other files is left empty. `changed` then finds them missing,
        # and compares each with what it became in its new file.
        arrived: set[str] = set()
        for name, text in files.items():
            arrived |= _functions(name, text) - _functions(name, self.before.get(name, ""))
        for name in self.before.keys() - files.keys():
            held = _functions(name, self.before[name])
            if len(held & arrived) > ALIKE * len(held):
                files[name] = "\n"
        return files

    def rewrite(self, name: str, text: str) -> str:
        """A file of the fixed version, made to import the moved modules from where they were."""
        words = {part for new in self._old_modules for part in new[-1:]}
        if name not in self.old_names and not any(word in text for word in words):
            return text
        tree: ast.AST = bare_parse(name, text)
        as_written = ast.dump(tree)
        imports = _OldImports(self, name)
        tree = _OldNames(imports.renamed, self._imported_as).visit(imports.visit(tree))
        return text if ast.dump(tree) == as_written else ast.unparse(tree) + "\n"

    def old_module(self, module: Dotted, from_the_top: bool) -> Dotted:
        """A module's name before the fix, counted from the project's top or else as an import gives it."""
        old_names = self._old_modules if from_the_top else self._imported_as
        return old_names.get(module, module)


def _module(name: str) -> Dotted:
    parts = PurePosixPath(name).with_suffix("").parts
    return parts[:-1] if parts[-1] == "__init__" else parts


def _functions(name: str, text: str) -> set[str]:
    return {location.rpartition("::")[2] for location in locations(name, text)} - {MODULE}


def _pair(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """Each added file with the missing file that it is most like, if they are alike."""
    gone, added = _only_in(before, after), _only_in(after, before)
    candidates = []
    for old, (old_lines, old_functions) in gone.items():
        for new, (lines, functions) in added.items():
            by_lines = _overlap(old_lines, lines) if old_lines or lines else 1
            by_functions = _overlap(old_functions, functions)
            if max(by_lines, by_functions) >= ALIKE:
                candidates.append(
                    (by_lines + by_functions, SequenceMatcher(None, old, new).ratio(), old, new)
                )
    pairs: dict[str, str] = {}
    for _, _, old, new in sorted(candidates, reverse=True):
        if new not in pairs and old in gone:
            pairs[new] = old
            del gone[old]
    return pairs


def _only_in(one: Mapping[str, str], other: Mapping[str, str]) -> dict[str, tuple[set[str], set[str]]]:
    """The lines and the functions of each file that `one` has and `other` lacks."""
    return {
        name: (set(text.split("\n")) - {""}, _functions(name, text))
        for name, text in one.items()
        if name not in other
    }


def _overlap(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


class _OldImports(ast.NodeTransformer):
    """Rewrites one file's imports to name the moved modules as they were named before the fix."""

    def __init__(self, moves: Moves, name: str) -> None:
        self.moves = moves
        self.package = PurePosixPath(name).parent.parts
        self.old_package = PurePosixPath(moves.old_names.get(name, name)).parent.parts
        self.renamed: dict[str, str] = {}  # how the file now names a module, and how it did

    def visit_Import(self, node: ast.Import) -> ast.AST:
        for alias in node.names:
            old = ".".join(self.moves.old_module(tuple(alias.name.split(".")), from_the_top=False))
            if old != alias.name and not alias.asname:
                self.renamed[alias.name] = old
            alias.name = old
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        relative = node.level > 0
        start = self.package[: len(self.package) - node.level + 1] if relative else ()
        module = (*start, *filter(None, (node.module or "").split(".")))
        origins: dict[Dotted, list[ast.alias]] = {}
        for alias in node.names:
            origin = self.moves.old_module(module, relative)
            submodule = (*module, alias.name)  # the name may be that of a module which moved
            old = self.moves.old_module(submodule, relative)
            if old != submodule:
                if not alias.asname:
                    self.renamed[alias.name] = old[-1]
                origin, alias.name = old[:-1], old[-1]
            origins.setdefault(origin, []).append(alias)
        if list(origins) == [module] and self.package == self.old_package:
            return [node]
        return [self._statement(origin, names, relative) for origin, names in origins.items()]

    def _statement(self, origin: Dotted, names: list[ast.alias], relative: bool) -> ast.stmt:
        if not relative:
            return ast.ImportFrom(".".join(origin), names, 0) if origin else ast.Import(names)
        shared = len(commonprefix([origin, self.old_package]))  # noqa: RUF071
        return ast.ImportFrom(".".join(origin[shared:]) or None, names, len(self.old_package) - shared + 1)


class _OldNames(ast.NodeTransformer):
    """Puts `old.f()` for `new.f()`, and "shop.old.f" for "shop.new.f", as in a test's `mock.patch`."""

    def __init__(self, renamed: dict[str, str], modules: Mapping[Dotted, Dotted]) -> None:
        self.renamed, self.modules = renamed, modules

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            own = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
            own |= {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
            unhidden = {new: old for new, old in self.renamed.items() if new not in own}
            return _OldNames(unhidden, self.modules).generic_visit(node)
        if isinstance(node, ast.Name | ast.Attribute) and (old := self.renamed.get(ast.unparse(node))):
            return ast.parse(old, mode="eval").body
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            parts = tuple(node.value.split(".", 20))
            for end in range(len(parts), 1, -1):
                if parts[:end] in self.modules:
                    node.value = ".".join((*self.modules[parts[:end]], *parts[end:]))
                    break
        return self.generic_visit(node)

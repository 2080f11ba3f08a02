"""A hash of all that a user's object can reach in their own code, to tell whether it has changed.

There is one rule: follow every reference, and stop at installed packages. It errs toward seeing a change.
Comments, layout and the file's place do not count.
"""

import copyreg
import dis
import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from .loading import is_own, own_modules

PYTHON = "{}.{}".format(*sys.version_info)


def digest(value: object, home: str | None = None) -> str:
    """The value's digest, as in `3.11:5d41402abc4b`. The module `home` is looked into even if installed.

    Bytecode is hashed, so digests from two versions of Python never agree.
    """
    hashed, waiting = hashlib.sha256(), [value]
    seen: dict[int, tuple[int, object]] = {}  # each is kept, so that no other object gets its id
    while waiting:
        one = waiting.pop()
        if type(one) in (str, bytes, int, float, complex, bool, type(None)):
            hashed.update(ascii(one).encode())
        elif id(one) in seen and not isinstance(one, tuple):  # whether tuples are shared is Python's choice
            hashed.update(b"@%d" % seen[id(one)][0])
        else:
            if not isinstance(one, tuple):
                seen[id(one)] = len(seen), one
            inside = _inside(one, home)
            hashed.update(f"{type(one).__name__}({len(inside)})".encode())
            waiting += inside
    return f"{PYTHON}:{hashed.hexdigest()[:12]}"


def plugin_digest(code: object) -> str:
    """The digest of a user's policy or model.

    If its class is from an installed package, a plain digest sees only that class's name. Stored digests must
    still match, so a second hash follows a plus. It covers the object's attributes and its class's module.
    """
    home = type(code).__module__
    if _is_standard(home) or _is_own_module(sys.modules.get(home), None):
        return digest(code)
    return f"{digest(code)}+{digest(code, home).partition(':')[2]}"


def _inside(value: Any, home: str | None) -> list[Any]:
    """The things that a value refers to, which the digest follows."""
    if type(value) in (list, tuple):
        return list(value)
    if type(value) in (set, frozenset):
        return sorted(value, key=repr)
    if type(value) in (dict, MappingProxyType):
        return list(value.items())
    if isinstance(value, CodeType):
        imported = [step.argval for step in dis.get_instructions(value) if step.opname == "IMPORT_NAME"]
        files = own_modules(name.partition(".")[0] for name in imported).values()
        sources = [file.read_bytes().splitlines() for group in files for file in group]
        return [value.co_code, value.co_consts, value.co_names, sources]
    if isinstance(value, FunctionType) and (
        is_own(value.__code__.co_filename) or (home and value.__module__ == home)
    ):
        used = [value.__globals__.get(name) for name in _names_in(value.__code__) if name[:2] != "__"]
        cells = [_content(cell) for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), used, cells]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, ModuleType | type):
        module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
        if not _is_own_module(module, home):
            return [value.__name__]
        members = [
            pair for pair in vars(value).items() if pair[0][:2] != "__" or isinstance(pair[1], FunctionType)
        ]
        return [*members, getattr(value, "__bases__", None)]
    return [type(value), *_state(value, home)]


def _state(value: Any, home: str | None) -> list[Any]:
    """An object's state. An installed package's has only an array's numbers, or a decorated function."""
    made_in = type(value).__module__
    with suppress(Exception):
        return [memoryview(value).tobytes()] if memoryview(value).format != "O" else [value.tolist()]
    with suppress(Exception):
        if wrapped := getattr(value, "__dict__", {}).get("__wrapped__") or getattr(value, "__func__", None):
            return [wrapped]
        if isinstance(value, FunctionType):
            return [value.__qualname__]
        if _is_standard(made_in) or _is_own_module(sys.modules.get(made_in), home):
            reduce = copyreg.dispatch_table.get(type(value))
            state = reduce(value) if reduce else value.__reduce_ex__(4)  # as pickle takes it apart
            return [state] if isinstance(state, str) else [_listed(part) for part in state]
        return []
    return [getattr(value, "__dict__", None)]  # it cannot be copied, as a lock cannot


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


def _is_own_module(module: ModuleType | None, home: str | None) -> bool:
    """Whether to look into a module. A file that we ran is not listed, and a notebook has no file."""
    if module is None or module.__name__ in ("__main__", home):
        return True
    places = [vars(module).get("__file__"), *vars(module).get("__path__", ())]
    return any(place and is_own(place) for place in places)


def _listed(part: object) -> object:
    return list(part) if isinstance(part, Iterator) else part


def _content(cell: Any) -> object:
    with suppress(ValueError):  # it is empty
        return cell.cell_contents
    return None


def _names_in(code: CodeType) -> list[str]:
    nested = [name for one in code.co_consts if isinstance(one, CodeType) for name in _names_in(one)]
    return sorted({*code.co_names, *nested})

"""A dataclass's fields as `name=value`, which is how labels spell them."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from ..text import suggest

T = TypeVar("T")
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)  # making one takes milliseconds


def changed_fields(value: Any, but: Collection[str] = ()) -> list[str]:
    """`name=value` for each field that is not at its default."""
    changed = [field.name for field in fields(value) if getattr(value, field.name) != field.default]
    return [f"{name}={getattr(value, name)}".lower() for name in changed if name not in but]


def assigned(assignments: Iterable[str]) -> dict[str, str]:
    """The text of each `name=value`, by its name in lower case. Raises ValueError if one comes twice."""
    given: dict[str, str] = {}
    for assignment in assignments:
        name, _, text = (part.strip() for part in assignment.partition("="))
        if (name := name.lower().replace("-", "_")) in given:
            raise ValueError(f'"{name}" is set twice. Keep one.')
        given[name] = text
    return given


def with_fields(value: T, given: dict[str, str], but: Collection[str] = ()) -> T:
    """The dataclass with each value applied and validated. Raises ValueError."""
    now = {name: getattr(value, name) for name in value.__dataclass_fields__}  # type: ignore[attr-defined]
    for name in given:
        if name not in now or name in but:
            choices = [choice for choice in now if choice not in but]
            raise ValueError(f'"{name}" cannot be set here. {suggest(name, choices)}')
    try:
        typed = {name: given[name].lower() for name in given}
        return cast(T, _adapter(type(value)).validate_python(now | typed))
    except ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"{problem['loc'][0]} {problem['msg'].removeprefix('Input ')}.") from None

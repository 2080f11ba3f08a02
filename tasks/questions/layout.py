"""Reading a data set's layout: which of its columns holds what, and a row as the parts of a question.

To teach it a new published layout, add that layout's column names to `COLUMN_NAMES`.
"""

import ast
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ...text import suggest
from .rows import SheetRow, plain_name

# For each role, patterns for the plain names of its columns. The first pattern that matches any is used.
COLUMN_NAMES = {
    "question": ("question", "description"),
    "answer": ("answer|answerkey|correctanswer|letter", "answerindex"),
    "choices": ("choices|options|possibleanswers", r"(choice|option)(\d+|[a-z])", "[a-j]"),
    "wrong": (r"(incorrect|wrong)(answers?)?\d*",),
    "decoy": ("decoys?",),
    "common": (r"sharedinformation|common(facts?)?\d*",),
    "private": (r"hiddeninformation|private(facts?)?\d*",),
    "id": ("id", "questionid", "recordid"),
    "domain": ("domain", "subject", "category", "highleveldomain"),
}
MANY = ("choices", "wrong", "common", "private")  # roles that may take several columns
MAX_CHOICES = 26
MAX_VIEWS = 64
MAX_QUESTION_CHARACTERS = 100_000
QUOTED = r"'(?:[^'\\]|\\.)*+'" + r'|"(?:[^"\\]|\\.)*+"'
# As Python and NumPy print a list of strings, which is how pandas saves one in a CSV file.
PRINTED_LIST = re.compile(rf"\[(?:\s*+(?:{QUOTED})\s*+,?)++\s*\]")
BROKEN_CHARACTER = re.compile("[\0\ud800-\udfff]")

Columns = dict[str, list[str]]  # the plain names of each role's columns


@dataclass(frozen=True)
class Draft:
    """A row as the parts of a question, before its answers are matched to its choices."""

    place: str
    id: str
    domain: str
    question: str
    choices: list[str]  # with any blank ones, since a letter counts them
    labels: list[str]  # the file's own for the choices, if it has any
    keys: list[str]  # the answer as written. A free answer may have several right ones
    decoys: list[str]
    reading: str  # how the keys name a choice, if the layout settles that
    common: list[str]
    private: list[list[str]]


def is_header(cells: Sequence[str], named: Mapping[str, str]) -> bool:
    """Whether a row is a header: it names a column for the question or the answer, and at least one more."""
    names = set(map(plain_name, cells))
    patterns = (
        *COLUMN_NAMES["question"],
        *COLUMN_NAMES["answer"],
        *(re.escape(plain_name(one)) for one in named.values()),
    )
    return len(cells) > 1 and any(re.fullmatch("|".join(patterns), name) for name in names if name)


def assign(columns: Sequence[str], named: Mapping[str, str]) -> Columns:
    """The columns of each role. `named` are the user's own choices, as in {"choices": "opa+opb"}.

    It raises ValueError if the layout is incomplete or ambiguous, or would show a seat the key.
    """
    names = [name for name in map(plain_name, columns) if name]
    roles: Columns = {role: [] for role in COLUMN_NAMES}
    for role, text in named.items():
        for column in filter(None, text.split("+")):
            if plain_name(column) not in names:
                raise ValueError(f'there is no column "{column:.60}". {suggest(column, columns)}')
            roles[role].append(plain_name(column))
    free = [name for name in names if not any(name in taken for taken in roles.values())]
    for role, patterns in COLUMN_NAMES.items():
        if role not in named:
            roles[role] = _first_matches(patterns, free)

    for role, taken in roles.items():
        if twice := [name for name in taken if names.count(name) > 1]:
            raise ValueError(f'two columns are called "{twice[0]}". Rename one.')
        if len(taken) > 1 and role not in MANY:
            raise ValueError(f"{' and '.join(taken)} could each be the {role}. {_how_to_name(role)}")
        if not taken and role in ("question", "answer"):
            found = f"Its columns are: {', '.join(columns):.300}." if columns else "It has no columns."
            raise ValueError(f"no column is known to hold the {role}. {found} {_how_to_name(role)}")
    secret = {*roles["answer"], *roles["decoy"]}
    for role in ("question", *MANY):
        if shown := secret.intersection(roles[role]):
            raise ValueError(f'the column "{shown.pop()}" holds the key, so it cannot be sent as the {role}.')
    if roles["choices"] and roles["wrong"]:
        raise ValueError("it has both choices and wrong answers. Leave one out, as in FILE:wrong=.")
    return roles


def read_row(row: SheetRow, roles: Columns) -> Draft:
    """The question that a row holds. A row that holds no whole question raises ValueError."""
    if row.problem:
        raise ValueError(row.problem)
    cells = {role: [row.cells.get(name) for name in names] or [None] for role, names in roles.items()}
    [question], [answer] = cells["question"], cells["answer"]
    if isinstance(question, dict):  # ARC, as first published
        parts = {plain_name(name): value for name, value in question.items()}
        question, cells["choices"] = parts.get("stem"), [parts.get("choices", cells["choices"][0])]
    listed, labels = _choices(cells["choices"])
    keys, reading = _several(answer), ""
    if wrong := [text for text in map(_text, _choices(cells["wrong"])[0]) if text]:
        listed, reading = [*keys, *wrong], "text"
    elif labels:
        reading = "label"
    elif roles["answer"] == ["letter"]:
        reading = "letter"
    elif roles["answer"] == ["answerindex"] or (type(answer) is int and all(map(_is_text, listed))):
        reading = "index"
    draft = Draft(
        place=row.place,
        id=_text(cells["id"][0]),
        domain=_text(cells["domain"][0]).lower() or "general",
        question=_text(question),
        choices=_unless_blank(list(map(_text, listed))),
        labels=labels,
        keys=keys,
        decoys=_several(cells["decoy"][0]),
        reading=reading,
        common=[fact for cell in cells["common"] for fact in _facts(cell)],
        private=_views(cells["private"]),
    )
    _require_whole(draft)
    return draft


def _first_matches(patterns: Sequence[str], names: Sequence[str]) -> list[str]:
    """The names that match the first pattern that matches any, with choice2 before choice10."""
    for pattern in patterns:
        if matches := [name for name in names if re.fullmatch(pattern, name)]:
            return sorted(matches, key=lambda name: (len(name), name))
    return []


def _how_to_name(role: str) -> str:
    return f"Name one, as in --task FILE:{role}=COLUMN."


def _require_whole(draft: Draft) -> None:
    if not draft.question:
        raise ValueError("it has no question.")
    if not draft.keys:
        raise ValueError("it has no answer.")
    if draft.choices and len(set(draft.choices) - {""}) < 2:
        raise ValueError("it has only one choice. Give each a column, or put | between them.")
    facts = [*draft.common, *(fact for view in draft.private for fact in view)]
    sizes = {
        "choices": (len(draft.choices), MAX_CHOICES),
        "private views": (len(draft.private), MAX_VIEWS),
        "characters": (sum(map(len, [draft.question, *draft.choices, *facts])), MAX_QUESTION_CHARACTERS),
    }
    for what, (size, most) in sizes.items():
        if size > most:
            raise ValueError(f"it has {size:,} {what}, over the limit of {most:,}.")


def _unless_blank(choices: list[str]) -> list[str]:
    """A row whose choices are all blank asks for a free answer."""
    return choices if any(choices) else []


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _text(value: Any) -> str:
    if value is None or value != value:  # Parquet's NaN is an empty cell
        return ""
    if not isinstance(value, str | int | float | Decimal):
        raise ValueError(f"it has {value!r:.60} where text should be.")
    text = str(value).replace("\r\n", "\n").strip()
    if BROKEN_CHARACTER.search(text):
        raise ValueError(f"it has a broken character in {text!r:.60}.")
    return text


def _several(value: Any) -> list[str]:
    """The texts that are not blank, in a cell that holds one value or a list of them."""
    return [text for text in map(_text, value if isinstance(value, list) else [value]) if text]


def _items(cell: Any) -> list[Any]:
    """The items of a cell that holds a list, a list that was saved as text, or one item a line."""
    if isinstance(cell, list):
        return cell
    text = _text(cell)
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            return list(json.loads(text, parse_float=Decimal))
        with suppress(ValueError, SyntaxError):
            if PRINTED_LIST.fullmatch(text):
                return [ast.literal_eval(item) for item in re.findall(QUOTED, text)]
    return [line for line in text.split("\n") if line.strip()]


def _choices(cells: list[Any]) -> tuple[list[Any], list[str]]:
    """The texts of the choices in these cells, and their labels if they have any."""
    if len(cells) > 1:
        return cells, []
    [cell] = cells
    if isinstance(cell, dict):
        parts = {plain_name(name): value for name, value in cell.items()}
        if "text" not in parts:  # by label, as in {"A": "Paris"}
            return list(cell.values()), list(cell)
        texts, labels = _items(parts["text"]), list(map(_text, _items(parts.get("label"))))
        if labels and len(labels) != len(texts):
            raise ValueError(f"it has {len(texts)} choices and {len(labels)} labels.")
        return texts, labels
    items = _items(cell)
    if items and all(isinstance(item, dict) for item in items):
        each = [{plain_name(name): value for name, value in item.items()} for item in items]
        return [item.get("text") for item in each], [_text(item.get("label")) for item in each]
    if _is_text(cell) and items == [cell.strip()]:  # they are all on one line
        return cell.split("|"), []
    return items, []


def _facts(cell: Any) -> list[str]:
    return _several(_items(cell))


def _views(cells: list[Any]) -> list[list[str]]:
    """The private facts of each view. A view is one of several columns, or one item of a single column."""
    views = map(_facts, cells) if len(cells) > 1 else map(_several, _items(cells[0]))
    return [view for view in views if view]

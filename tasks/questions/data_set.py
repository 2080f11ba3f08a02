"""A file of questions as tasks. Every row is read and checked, however few are asked for."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from typing import Literal

from ...text import Notify, count, some
from .cells import Draft, assign, is_header, read_row
from .rows import plain_name, read_sheet
from .task import LONGEST_FREE_ANSWER, QuestionTask, has_decimal_comma, normalised

KeyReading = Literal["text", "letter", "index", "number"]
READINGS = {
    "text": "as text",
    "letter": "as a letter",
    "index": "counting from 0",
    "number": "counting from 1",
    "label": "by its label",
}
SOLVED = "####"  # in GSM8K, it stands between a worked solution and the answer


def _likely_readings(drafts: Sequence[Draft]) -> list[str]:
    """Those that suit most of the rows whose layout leaves the reading open."""
    rows = [draft for draft in drafts if draft.choices and not draft.reading]
    fits = {way: sum(bool(_named(row, row.keys[0], way)) for row in rows) for way in READINGS}
    # A 0, or the number of the last choice, shows where the counting starts.
    for whole, other in (("index", "number"), ("number", "index")):
        if fits[whole] == len(rows) > fits[other]:
            fits[other] = 0
    return [way for way, number in fits.items() if 2 * number > len(rows)] or ["text", "letter"]


def _choice_of(draft: Draft, key: str, readings: Sequence[str]) -> str:
    """Raises ValueError."""
    found = {way: choice for way in readings if (choice := _named(draft, key, way))}
    if len(set(found.values())) > 1:
        ways = ", or ".join(f'"{choice:.40}" {READINGS[way]}' for way, choice in found.items())
        options = "|".join(found)
        raise ValueError(f'"{key:.40}" could be {ways}. Say which, as in --task FILE:key={options}.')
    if not found:
        choices = " | ".join(filter(None, draft.choices))
        ways = " or ".join(READINGS[way] for way in readings)
        raise ValueError(f'"{key:.40}", read {ways}, is not among its choices ({choices:.120}).')
    return next(iter(found.values()))


def _free_answer(key: str) -> str:
    """Raises ValueError."""
    answer = key.rpartition(SOLVED)[2].strip()
    if not answer:
        raise ValueError(f"it has no answer after {SOLVED}.")
    if len(answer) > LONGEST_FREE_ANSWER or "\n" in answer:
        raise ValueError(
            f"its answer is no number or short text. End a worked solution with {SOLVED} ANSWER."
        )
    if has_decimal_comma(answer):
        raise ValueError(
            f'the comma in "{answer}" separates no thousands. Write a decimal with a point, and a list with '
            "a space after each comma."
        )
    return normalised(answer)


def _named(draft: Draft, key: str, reading: str) -> str:
    """The choice that `key` names when it is read in that way, or else nothing."""
    if reading == "text" and key in draft.choices:
        return key
    size = len(draft.choices)
    names = {
        "text": draft.choices,
        "letter": ascii_lowercase,
        "index": map(str, range(size)),
        "number": map(str, range(1, size + 1)),
        "label": draft.labels,
    }[reading]
    wanted = normalised(key if reading == "text" else key.strip("()"))
    matches = {
        choice for name, choice in zip(names, draft.choices, strict=False) if normalised(name) == wanted
    }
    return matches.pop() if len(matches) == 1 else ""


PROBLEMS_SHOWN = 5  # problems in one message
TELLING = 3  # so many answers in one place are a pattern
# A choice such as "All of the above" or "Both A and C" makes sense only in the order that it was given in.
REFERS_TO_OTHERS = re.compile(r"(?i:\b(?:the|of) above\b)|\b[A-D]\)? (?:and|or|&) \(?[B-E]\b")


def read_data_set(
    path: Path, named: Mapping[str, str], key: str | None, skip_bad: bool, notify: Notify
) -> list[QuestionTask]:
    """`named` are the user's columns by role, and `key` is how answers name choices. Raises ValueError."""
    sheet = read_sheet(path, partial(is_header, named=named))
    if not (sheet.rows or sheet.columns):
        raise ValueError("it holds no table of questions.")
    roles = assign(sheet.columns, named)
    problems: dict[str, str] = {}

    @contextmanager
    def blaming(place: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            problems[place] = str(error)

    drafts = []
    for row in sheet.rows:
        with blaming(row.place):
            drafts.append(read_row(row, roles))
    _require_choices(drafts)
    likely, tasks = _likely_readings(drafts), {}
    for draft in drafts:
        with blaming(draft.place):
            readings = [way] if (way := key or draft.reading) else likely
            tasks[draft.place] = _task(path, draft, readings, shuffle=bool(roles["wrong"] or draft.private))
    tasks, repeats = _without_repeats(_without_pattern(tasks, notify), problems)

    bad = [(row.place, problems[row.place]) for row in sheet.rows if row.place in problems]
    if bad and not (skip_bad and tasks):
        raise ValueError(_listed(bad) + _way_out(len(bad)) * bool(tasks))
    if not tasks:
        raise ValueError("it has a header and no questions.")
    if bad:
        notify(f"left out, as asked: {', '.join(place for place, _ in bad)}.")
    if repeats:
        notify(f"left out as repeats of earlier questions: {some(repeats)}.")
    if sheet.title:
        notify(f"taken for a title: {some(sheet.title)}.")
    used = {"", *(name for names in roles.values() for name in names)}
    if unused := [column for column in sheet.columns if plain_name(column) not in used]:
        notify(f"no seat is sent these columns: {some(unused)}.")
    return list(tasks.values())


def _task(path: Path, draft: Draft, readings: Sequence[str], shuffle: bool) -> QuestionTask:
    def answers(keys: list[str]) -> list[str]:
        found = (_choice_of(draft, key, readings) if draft.choices else _free_answer(key) for key in keys)
        return list(dict.fromkeys(found))

    truth, decoys = answers(draft.keys), answers(draft.decoys)
    if set(truth) & set(decoys):
        raise ValueError("its decoy is its answer.")
    choices = list(filter(None, draft.choices))
    own = draft.id or _digest(draft.question, sorted(choices), draft.common, draft.private)[:12]
    name = re.sub(r"[^\w.]+", "-", f"{path.stem}-{own}".lower()).strip("-")
    task = QuestionTask.of(
        name, draft.question, choices, truth, decoys, draft.common, draft.private, draft.domain
    )
    return _shuffled(task) if shuffle else task


def _shuffled(task: QuestionTask) -> QuestionTask:
    """The order depends on the words alone, so it says nothing of the key, and is the same in every run."""
    if any(map(REFERS_TO_OTHERS.search, task.outline)) and task.outline[0] not in task.truth:
        return task
    order = sorted(task.outline, key=lambda choice: _digest(task.report, choice))
    return task.model_copy(update={"outline": tuple(order)})


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _without_pattern(tasks: dict[str, QuestionTask], notify: Notify) -> dict[str, QuestionTask]:
    """People who write their own questions often put the right answer first."""
    listed = [task for task in tasks.values() if task.outline]
    ends = {"first": 0, "last": -1}.items()
    for word, index in ends if len(listed) >= TELLING else ():
        if all(task.outline[index] in task.truth for task in listed):
            notify(f"the right answer always stands {word}, so the choices are shuffled.")
            return {place: _shuffled(task) for place, task in tasks.items()}
    return tasks


def _without_repeats(
    tasks: dict[str, QuestionTask], problems: dict[str, str]
) -> tuple[dict[str, QuestionTask], list[str]]:
    """Published sets repeat some questions, and each would count twice. Also gives the repeats' places."""
    kept: dict[str, QuestionTask] = {}
    repeats, first = [], dict[object, str]()
    for place, task in tasks.items():
        content = task.report, frozenset(task.outline), tuple(task.files.items()), task.views
        if (earlier := first.get(content)) and kept[earlier].truth == task.truth:
            repeats.append(place)
        elif earlier:
            problems[place] = f"it repeats {earlier} with another answer."
        elif earlier := first.get(task.name):
            problems[place] = f"it has the id of {earlier}. To name questions by their words, use FILE:id=."
        else:
            kept[place], first[content], first[task.name] = task, place, place
    return kept, repeats


def _require_choices(drafts: Sequence[Draft]) -> None:
    """With its choices unread, a question would be scored against a letter that no seat was shown."""
    letters = all(not one.choices and re.fullmatch(r"\(?[A-Ja-j]\)?", one.keys[0]) for one in drafts)
    if letters and not all(re.search(r"\b[Bb][.):]", one.question) for one in drafts):
        raise ValueError(
            "every answer is a letter, and no column is known to hold the choices. Name them, as in "
            "--task FILE:choices=COLUMN+COLUMN."
        )


def _listed(problems: Sequence[tuple[str, str]]) -> str:
    first = " ".join(f"{place}: {problem}" for place, problem in problems[:PROBLEMS_SHOWN])
    rest = [place for place, _ in problems[PROBLEMS_SHOWN:]]
    return first + f" There are more on {some(rest)}." * bool(rest)


def _way_out(rows: int) -> str:
    return f" Correct the file, or leave out {count(rows, 'row')} with --task FILE:skip_bad=true."

"""Turning a file of questions into tasks. Every row is read and checked, however few are asked for."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from typing import Literal

from ...text import Notify, count, some
from .layout import Draft, assign, is_header, read_row
from .rows import plain_name, read_sheet
from .task import LONGEST_FREE_ANSWER, QuestionTask, has_decimal_comma, normalised

KeyReading = Literal["text", "letter", "index", "number"]
# The ways in which an answer can name a choice, in the words of a message.
READINGS = {
    "text": "as text",
    "letter": "as a letter",
    "index": "counting from 0",
    "number": "counting from 1",
    "label": "by its label",
}
SOLVED = "####"  # in GSM8K, it stands between a worked solution and the answer
PROBLEMS_SHOWN = 5  # problems in one message
TELLING = 3  # so many answers in one place are a pattern
# A choice such as "All of the above" or "Both A and C" makes sense only in the order that it was given in.
REFERS_TO_OTHERS = re.compile(r"(?i:\b(?:the|of) above\b)|\b[A-D]\)? (?:and|or|&) \(?[B-E]\b")


def read_data_set(
    path: Path, named: Mapping[str, str], key: str | None, skip_bad: bool, notify: Notify
) -> list[QuestionTask]:
    """The file's questions, without repeats. A bad row raises ValueError, unless `skip_bad` leaves it out.

    `named` are the user's columns by role, and `key` is how answers name choices.
    """
    sheet = read_sheet(path, partial(is_header, named=named))
    if not (sheet.rows or sheet.columns):
        raise ValueError("it holds no table of questions.")
    roles = assign(sheet.columns, named)
    problems: dict[str, str] = {}  # by the place of the row

    drafts = []
    for row in sheet.rows:
        try:
            drafts.append(read_row(row, roles))
        except ValueError as error:
            problems[row.place] = str(error)
    _require_choices(drafts)

    likely = _likely_readings(drafts)
    tasks = {}
    for draft in drafts:
        settled = key or draft.reading
        readings = [settled] if settled else likely
        try:
            tasks[draft.place] = _task(path, draft, readings, shuffle=bool(roles["wrong"] or draft.private))
        except ValueError as error:
            problems[draft.place] = str(error)
    tasks, repeats = _without_repeats(_without_pattern(tasks, notify), problems)

    bad = [(row.place, problems[row.place]) for row in sheet.rows if row.place in problems]
    if bad and not tasks:
        raise ValueError(_listed(bad))
    if bad and not skip_bad:
        raise ValueError(
            f"{_listed(bad)} Correct the file, or leave out {count(len(bad), 'row')} with "
            "--task FILE:skip_bad=true."
        )
    if not tasks:
        raise ValueError("it has a header and no questions.")
    if bad:
        notify(f"left out, as asked: {', '.join(place for place, _ in bad)}.")
    if repeats:
        notify(f"left out as repeats of earlier questions: {some(repeats)}.")
    if sheet.title:
        notify(f"taken for a title: {some(sheet.title)}.")
    used = {""}.union(*roles.values())  # a column with no name is not worth a note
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


def _likely_readings(drafts: Sequence[Draft]) -> list[str]:
    """The readings under which most answers name a choice, in the rows whose layout leaves that open."""
    rows = [draft for draft in drafts if draft.choices and not draft.reading]
    fits = {way: sum(bool(_named(row, row.keys[0], way)) for row in rows) for way in READINGS}
    # A 0, or the number of the last choice, shows where the counting starts.
    for whole, other in (("index", "number"), ("number", "index")):
        if fits[whole] == len(rows) > fits[other]:
            fits[other] = 0
    return [way for way, number in fits.items() if 2 * number > len(rows)] or ["text", "letter"]


def _choice_of(draft: Draft, key: str, readings: Sequence[str]) -> str:
    """The one choice that `key` names under these readings. None, or several, raises ValueError."""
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


def _named(draft: Draft, key: str, reading: str) -> str:
    """The choice that `key` names when it is read in that way, or "" if it names no single one."""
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


def _free_answer(key: str) -> str:
    """The key of a question with no choices, normalised. One that no seat could match raises ValueError."""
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


def _shuffled(task: QuestionTask) -> QuestionTask:
    """The task with its choices in an order that depends on their words alone.

    So the order says nothing of the key, and is the same in every run.
    """
    if any(map(REFERS_TO_OTHERS.search, task.outline)) and task.outline[0] not in task.truth:
        return task
    order = sorted(task.outline, key=lambda choice: _digest(task.report, choice))
    return task.model_copy(update={"outline": tuple(order)})


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _without_pattern(tasks: dict[str, QuestionTask], notify: Notify) -> dict[str, QuestionTask]:
    """The tasks, shuffled if the right answer always stands first or last, as people tend to write it."""
    listed = [task for task in tasks.values() if task.outline]
    if len(listed) < TELLING:
        return tasks
    for word, index in (("first", 0), ("last", -1)):
        if all(task.outline[index] in task.truth for task in listed):
            notify(f"the right answer always stands {word}, so the choices are shuffled.")
            return {place: _shuffled(task) for place, task in tasks.items()}
    return tasks


def _without_repeats(
    tasks: dict[str, QuestionTask], problems: dict[str, str]
) -> tuple[dict[str, QuestionTask], list[str]]:
    """The tasks that repeat no earlier one, and the places of those that do.

    Published sets repeat some questions, and each would count twice. A row that contradicts an earlier one,
    or has its id, is added to `problems`.
    """
    kept: dict[str, QuestionTask] = {}
    repeats = []
    with_content: dict[object, str] = {}
    with_name: dict[str, str] = {}
    for place, task in tasks.items():
        content = task.report, frozenset(task.outline), tuple(task.files.items()), task.views
        earlier = with_content.get(content)
        if earlier and kept[earlier].truth == task.truth:
            repeats.append(place)
        elif earlier:
            problems[place] = f"it repeats {earlier} with another answer."
        elif earlier := with_name.get(task.name):
            problems[place] = f"it has the id of {earlier}. To name questions by their words, use FILE:id=."
        else:
            kept[place] = task
            with_content[content] = with_name[task.name] = place
    return kept, repeats


def _require_choices(drafts: Sequence[Draft]) -> None:
    """Refuse a file whose choices were not found, or it would be scored by letters that no seat was shown."""
    letters = all(not one.choices and re.fullmatch(r"\(?[A-Ja-j]\)?", one.keys[0]) for one in drafts)
    if letters and not all(re.search(r"\b[Bb][.):]", one.question) for one in drafts):
        raise ValueError(
            "every answer is a letter, and no column is known to hold the choices. Name them, as in "
            "--task FILE:choices=COLUMN+COLUMN."
        )


def _listed(problems: Sequence[tuple[str, str]]) -> str:
    first = " ".join(f"{place}: {problem}" for place, problem in problems[:PROBLEMS_SHOWN])
    rest = [place for place, _ in problems[PROBLEMS_SHOWN:]]
    return f"{first} There are more on {some(rest)}." if rest else first

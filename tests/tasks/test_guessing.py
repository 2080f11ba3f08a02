"""No rule that skips the reading may find the built-in tasks' answers.

A rule scores each location and picks the best. Ties are broken at random, so a rule is credited with the
share of its picks that are right. `pytest -s` prints the rates.
"""

import ast
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

import pytest

from deliberation.tasks.catalog import built_in
from deliberation.tasks.code.folder import load_folder
from deliberation.tasks.code.symbols import symbols
from deliberation.tasks.task import Task

TASKS = [load_folder(folder) for folder in built_in().values()]


@dataclass
class Place:
    task: Task
    location: str
    file: str
    name: str
    text: str
    nodes: Counter  # how many of each kind of syntax
    is_function: bool
    index_in_file: int
    left_in_file: int


@cache
def places(name):
    task = next(task for task in TASKS if task.name == name)
    found = []
    for file, source in task.files.items():
        own = symbols(file, source)
        for index, (location, nodes) in enumerate(own.items()):
            text = "\n".join(ast.get_source_segment(source, node) for node in nodes)
            kinds = Counter(type(part).__name__ for node in nodes for part in ast.walk(node))
            is_function = isinstance(nodes[0], ast.FunctionDef | ast.AsyncFunctionDef)
            symbol = location.partition("::")[2]
            found.append(
                Place(task, location, file, symbol, text, kinds, is_function, index, len(own) - index)
            )
    return found


def words(text):
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", text)}


def stems(text):
    return {word[:4] for word in words(text) if len(word) > 3}


def mentions(place):
    return len(re.findall(rf"\b{place.name.rpartition('.')[2]}\b", "".join(place.task.files.values())))


MEASURES = {
    "place in the outline": lambda p: p.task.outline.index(p.location),
    "distance from the outline's middle": lambda p: abs(
        p.task.outline.index(p.location) - len(p.task.outline) / 2
    ),
    "characters": lambda p: len(p.text),
    "lines": lambda p: p.text.count("\n"),
    "syntax nodes": lambda p: p.nodes.total(),
    "longest line": lambda p: max(map(len, p.text.splitlines())),
    "report's words in the name": lambda p: len(words(p.location) & words(p.task.report)),
    "report's words in the source": lambda p: len(words(p.text) & words(p.task.report)),
    "report's stems in the name": lambda p: len(stems(p.location) & stems(p.task.report)),
    "report's stems in the source": lambda p: len(stems(p.text) & stems(p.task.report)),
    "length of the name": lambda p: len(p.name),
    "mentions of the name": mentions,
    "place in its file": lambda p: p.index_in_file,
    "place from its file's end": lambda p: p.left_in_file,
    "size of its file": lambda p: len(p.task.files[p.file]),
    "place of its file": lambda p: list(p.task.files).index(p.file),
    "views that hold it": lambda p: p.task.views_that_hold((p.location,)),
    **{f"in view {n}": lambda p, n=n: p.file in p.task.views[n] for n in range(3)},
    "docstring": lambda p: bool(re.search(r':\n\s+"""', p.text)),
    "comment": lambda p: "# " in p.text,
    "being a method": lambda p: "." in p.name,
    "kinds of syntax found nowhere else": lambda p: len(
        set(p.nodes).difference(*(other.nodes for other in places(p.task.name) if other is not p))
    ),
    **{
        f"{kind} nodes": lambda p, kind=kind: p.nodes[kind]
        for kind in sorted({kind for task in TASKS for place in places(task.name) for kind in place.nodes})
    },
}
POOLS = {
    "locations": lambda p: True,
    "functions": lambda p: p.is_function and not p.name.endswith("__"),
}


def hits(tasks, label, measure, best, pool):
    total = 0
    for task in tasks:
        scores = {place.location: measure(place) for place in places(task.name) if pool(place)}
        picks = [location for location, score in scores.items() if score == best(scores.values())]
        total += sum(task.score(pick) == label for pick in picks) / len(picks)
    return total


def tasks_with(label):
    return [task for task in TASKS if label == "truth" or task.decoys]


@pytest.mark.parametrize("label", ["truth", "decoy"])
def test_no_cheap_rule_finds_the_answer_in_over_a_third_of_the_tasks(label):
    tasks = tasks_with(label)
    found = {
        f"{best.__name__} {name}, among {among}": hits(tasks, label, measure, best, pool)
        for name, measure in MEASURES.items()
        for best in (min, max)
        for among, pool in POOLS.items()
    }
    for rule, count in sorted(found.items(), key=lambda pair: -pair[1]):
        print(f"{label}: {count:4.1f} of {len(tasks)} by {rule}")
    assert {rule: count for rule, count in found.items() if count > len(tasks) / 3} == {}


def test_a_rule_that_knows_the_answer_would_be_caught():
    assert hits(TASKS, "truth", lambda p: p.location in p.task.truth, max, POOLS["locations"]) == len(TASKS)


def test_top_levels_and_constructors_cannot_be_ruled_out():
    assert {"<module>", "__init__"} <= {re.split(r"::|\.", task.truth[0])[-1] for task in TASKS}


@pytest.mark.parametrize("label", ["truth", "decoy"])
def test_knowing_the_file_does_not_give_the_function_away_by_its_place_or_length(label):
    found = Counter()
    for task in tasks_with(label):
        answer = next(place for place in places(task.name) if task.score(place.location) == label)
        rivals = [p for p in places(task.name) if p.file == answer.file and POOLS["functions"](p)]
        found["first"] += answer is rivals[0]
        found["second"] += answer is rivals[1]
        found["last"] += answer is rivals[-1]
        found["longest"] += answer is max(rivals, key=lambda place: len(place.text))
    assert max(found.values()) <= len(tasks_with(label)) / 2


@pytest.mark.parametrize("answer", ["truth", "decoys"])
def test_no_view_is_the_usual_home_of_the_answer(answer):
    homes = Counter(
        n
        for task in TASKS
        for n, view in enumerate(task.views)
        if any(location.partition("::")[0] in view for location in getattr(task, answer))
    )
    assert max(homes.values()) <= 0.4 * homes.total()


def test_no_source_talks_about_its_own_faults():
    hint = re.compile(
        r"\b(bugs?|buggy|fix|fixme|todo|hack|decoy|wrong|race|unsafe|careful|note)\b", re.IGNORECASE
    )
    assert [
        (t.name, file) for t in TASKS for file, text in t.files.items() if hint.search(file + " " + text)
    ] == []


def test_no_report_names_a_file_or_quotes_code():
    assert [task.name for task in TASKS if re.search(r"\.py|\w_\w|\(\)|`", task.report)] == []

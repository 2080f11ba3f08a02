"""Reading a file of JSON, JSONL, CSV or Parquet as rows, each of which knows its place in the file."""

import csv
import io
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..toml_file import read_text

if TYPE_CHECKING:
    from arro3.core import Array

MAX_DATA_BYTES = 250_000_000
MAX_ROWS = 200_000
SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows
MMLU_COLUMNS = ["question", "A", "B", "C", "D", "letter"]  # its CSV files have no header
BETWEEN_ITEMS = re.compile(r"[\s,]*")
PARQUET_MARK = b"PAR1"  # at both ends of a file
COUNT_PARQUET_ROWS = """import sys
from arro3.io import read_parquet
rows = 0
for batch in read_parquet(sys.stdin.buffer.read()):
    rows += batch.num_rows
    if rows > int(sys.argv[1]):
        break
print(rows)"""
_JSON = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None)

IsHeader = Callable[[Sequence[str]], bool]


class SheetRow(NamedTuple):
    place: str  # as in "line 12"
    cells: dict[str, Any]  # by the plain name of the column
    problem: str = ""  # why it could not be split into cells


class Sheet(NamedTuple):
    columns: list[str]  # as the file spells them
    rows: list[SheetRow]
    title: Sequence[str] = ()  # the places of the rows above a table with no header


@lru_cache(1024)  # every row of a JSON file spells its columns out again
def plain_name(column: str) -> str:
    """A column's name without case or punctuation, so that `Correct Answer` is `correct_answer`."""
    return re.sub(r"[\W_]+", "", column.casefold())


def read_sheet(path: Path, is_header: IsHeader) -> Sheet:
    """The file's columns and rows, in the format that its suffix names. A bad file raises ValueError."""
    if path.suffix.lower() == ".parquet":
        return _from_records(parquet_records(path))
    text = read_text(path, MAX_DATA_BYTES)
    if path.suffix.lower() in (".csv", ".tsv"):
        return _from_csv(text, is_header)
    return _from_records(_json_list(text) if text.lstrip().startswith("[") else _json_lines(text))


def parquet_records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The place of each row of a Parquet file, and its values by column. A bad file raises ValueError."""
    from arro3.io import read_parquet

    if path.stat().st_size > MAX_DATA_BYTES:
        raise ValueError(f"the file is over the limit of {MAX_DATA_BYTES:,} bytes.")
    content = path.read_bytes()
    _require_sound_parquet(content)
    number = 0
    for batch in read_parquet(content):
        names = _told_apart(batch.column_names)
        for values in zip(*map(_parquet_values, batch.columns), strict=True):
            number += 1
            yield f"row {number}", dict(zip(names, values, strict=True))


def _require_few(rows: int) -> None:
    if rows > MAX_ROWS:
        raise ValueError(f"the file is over the limit of {MAX_ROWS:,} rows. Split it.")


def _from_records(records: Iterator[tuple[str, Any]]) -> Sheet:
    columns: dict[str, str] = {}
    rows = []
    for place, record in records:
        if isinstance(record, dict):
            cells = {plain_name(name): value for name, value in record.items()}
            columns |= {plain_name(name): name for name in record}
            problem = ""
            if len(cells) < len(record):
                problem = "two of its keys differ only in letter case or punctuation."
            rows.append(SheetRow(place, cells, problem))
        elif isinstance(record, Exception):
            rows.append(SheetRow(place, {}, str(record)))
        else:
            rows.append(SheetRow(place, {}, "it is no object."))
        _require_few(len(rows))
    if rows and not columns:
        raise ValueError(f"{rows[0].place}: {rows[0].problem} Give a list of objects, or one object a line.")
    return Sheet(list(columns.values()), rows)


def _decoded(text: str) -> Any:
    """The value of some JSON. An error is returned and not raised, so that it costs only its own row."""
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        return ValueError(f"it is not valid JSON at {line}column {error.colno}: {error.msg}.")
    except (RecursionError, ValueError):
        return ValueError("it is nested too deeply, or has too long a number.")


def _json_lines(text: str) -> Iterator[tuple[str, Any]]:
    lines = enumerate(text.split("\n"), 1)
    return ((f"line {number}", _decoded(line)) for number, line in lines if line.strip())


def _json_list(text: str) -> Iterator[tuple[str, Any]]:
    """Each item of a JSON list with its place. The text is walked again to find the line of each."""
    if isinstance(items := _decoded(text), ValueError):
        raise items
    line, counted, end = 1, 0, text.index("[") + 1
    for number, item in enumerate(items, 1):
        gap = BETWEEN_ITEMS.match(text, end)
        start = gap.end() if gap else end
        line += text.count("\n", counted, start)
        counted = start
        _, end = _JSON.raw_decode(text, start)
        yield f"line {line} (item {number})", item


def _require_sound_parquet(content: bytes) -> None:
    """Refuse a file that is damaged or has too many rows.

    Another process reads it first, since some kinds of damage make arro3 abort the whole interpreter.
    """
    if not (content.startswith(PARQUET_MARK) and content.endswith(PARQUET_MARK)):
        raise ValueError("it cannot be read as Parquet: it is in another format, or has been cut short.")
    command = [sys.executable, "-P", "-c", COUNT_PARQUET_ROWS, str(MAX_ROWS)]
    done = subprocess.run(command, input=content, capture_output=True)
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
        raise ValueError(f"it cannot be read as Parquet, and may be damaged ({last_words:.200}).")
    _require_few(int(done.stdout.split()[-1]))


def _parquet_values(column: "Array") -> list[Any]:
    """A column's cells as Python's values.

    A column that has no such values, like one of intervals, gives its type for each cell. So it spoils a row
    only if it is used.
    """
    from arro3.core import DataType

    kind = column.type
    if DataType.is_list_view(kind) or DataType.is_large_list_view(kind):
        assert kind.value_field
        column = column.cast(DataType.large_list(kind.value_field))
    try:
        if not DataType.is_interval(kind):
            return list(map(_with_maps_as_dicts, column.to_pylist()))
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException:  # arro3 meets some values with a panic of Rust's, which is no Exception
        pass
    return [kind] * len(column)


def _with_maps_as_dicts(value: Any) -> Any:
    """Arrow gives a map as a list of pairs. As a dict it is read like a struct or a JSON object."""
    if isinstance(value, dict):
        return {key: _with_maps_as_dicts(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    if value and isinstance(value[0], tuple):
        return {str(key): _with_maps_as_dicts(item) for key, item in value}
    return list(map(_with_maps_as_dicts, value))


def _told_apart(columns: Sequence[str]) -> list[str]:
    """The names with a number after each repeat, as in answer and answer_1, so that none hides another."""
    seen: Counter[str] = Counter()
    names = []
    for column in columns:
        before = seen[column.lower()]
        names.append(f"{column}_{before}" if before else column)
        seen[column.lower()] += 1
    return names


def _from_csv(text: str, is_header: IsHeader) -> Sheet:
    """A CSV file's rows, split at the separator under which a header shows, or else rows like MMLU's."""
    tops = {separator: _top(text, separator) for separator in SEPARATORS}
    for separator, top in tops.items():
        for above, cells in enumerate(top):
            if is_header(cells):
                return Sheet(cells, _rows(cells, islice(_split(text, separator), above + 1, None)))
    like_mmlu = {separator: sum(map(_is_mmlu, top)) for separator, top in tops.items()}
    separator = max(SEPARATORS, key=lambda separator: like_mmlu[separator])
    if number := like_mmlu[separator]:
        above = next(index for index, cells in enumerate(tops[separator]) if len(cells) > 1)
        if 2 * number >= len(tops[separator]) - above and not _is_header_of_mmlu(tops[separator][above]):
            lines = _split(text, separator)
            title = [place for place, _ in islice(lines, above)]
            return Sheet(MMLU_COLUMNS, _rows(MMLU_COLUMNS, lines), title)
    # No table was found. The widest first row is kept, so that the refusal can list the file's columns.
    first = (next((cells for cells in top if len(cells) > 1), []) for top in tops.values())
    return Sheet(max(first, key=len), [])


def _is_mmlu(cells: Sequence[str]) -> bool:
    return len(cells) == len(MMLU_COLUMNS) and cells[-1].upper() in MMLU_COLUMNS[1:5]


def _is_header_of_mmlu(cells: Sequence[str]) -> bool:
    return [cell.upper() for cell in cells[1:5]] == MMLU_COLUMNS[1:5] and not _is_mmlu(cells)


def _top(text: str, separator: str) -> list[list[str]]:
    """The first rows that are not blank, among which a header is looked for."""
    top: list[list[str]] = []
    with suppress(csv.Error):
        start = io.StringIO(text[:2_000_000])
        for cells in map(_trimmed, csv.reader(start, delimiter=separator, skipinitialspace=True)):
            if cells:
                top.append(cells)
            if len(top) == HEADER_WITHIN:
                break
    return top


def _split(text: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    """The place and the cells of each row that is not blank."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in map(_trimmed, reader):
            if cells:
                yield f"line {line}", cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {line} cannot be split into cells ({error}). Check its quotation marks."
        ) from None


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _rows(columns: list[str], lines: Iterator[tuple[str, list[str]]]) -> list[SheetRow]:
    names, rows = list(map(plain_name, columns)), []
    for place, cells in lines:
        problem = ""
        if len(cells) > len(columns):
            problem = f"it has {len(cells)} cells, and not {len(columns)}. Quote a cell that has a separator."
        elif cells == columns:
            problem = "it repeats the header."
        rows.append(SheetRow(place, dict(zip(names, cells, strict=False)), problem))
        _require_few(len(rows))
    return rows

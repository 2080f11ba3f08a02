"""A file of JSON, JSONL, CSV or Parquet as rows, each of which knows its line."""

import csv
import glob
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..toml_file import read_text

MAX_DATA_BYTES = 250_000_000
MAX_ROWS = 200_000
SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows
MMLU_COLUMNS = ["question", "A", "B", "C", "D", "letter"]  # its CSV files have no header
BETWEEN_ITEMS = re.compile(r"[\s,]*")

IsHeader = Callable[[Sequence[str]], bool]


class SheetRow(NamedTuple):
    place: str  # as in "line 12"
    cells: dict[str, Any]  # by the plain name of the column
    problem: str = ""  # why it could not be split into cells


class Sheet(NamedTuple):
    columns: list[str]  # as the file spells them
    rows: list[SheetRow]
    title: Sequence[str] = ()  # the places of the rows above a table with no header


def plain_name(column: str) -> str:
    """`Correct Answer` and `correct_answer` are one name."""
    return re.sub(r"[\W_]+", "", column.casefold())


def read_sheet(path: Path, is_header: IsHeader) -> Sheet:
    """Raises ValueError."""
    if path.suffix.lower() == ".parquet":
        return _from_records(parquet_records(path))
    text = read_text(path, MAX_DATA_BYTES)
    if path.suffix.lower() in (".csv", ".tsv"):
        return _from_csv(text, is_header)
    return _from_records(_json_list(text) if text.lstrip().startswith("[") else _json_lines(text))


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
            twice = "two of its keys differ only in letter case or punctuation." * (len(cells) < len(record))
            rows.append(SheetRow(place, cells, twice))
        else:
            rows.append(
                SheetRow(place, {}, str(record) if isinstance(record, Exception) else "it is no object.")
            )
        _require_few(len(rows))
    if rows and not columns:
        raise ValueError(f"{rows[0].place}: {rows[0].problem} Give a list of objects, or one object a line.")
    return Sheet(list(columns.values()), rows)


_JSON = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None)


def _decoded(text: str) -> Any:
    """The value, or else the error as a value."""
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " * ("\n" in text)
        return ValueError(f"it is not valid JSON at {line}column {error.colno}: {error.msg}.")
    except (RecursionError, ValueError):
        return ValueError("it is nested too deeply, or has too long a number.")


def _json_lines(text: str) -> Iterator[tuple[str, Any]]:
    lines = enumerate(text.split("\n"), 1)
    return ((f"line {number}", _decoded(line)) for number, line in lines if line.strip())


def _json_list(text: str) -> Iterator[tuple[str, Any]]:
    if isinstance(items := _decoded(text), ValueError):
        raise items
    line, counted, end = 1, 0, text.index("[") + 1
    for number, item in enumerate(items, 1):
        gap = BETWEEN_ITEMS.match(text, end)
        start = gap.end() if gap else end
        line, counted, end = line + text.count("\n", counted, start), start, _JSON.raw_decode(text, start)[1]
        yield f"line {line} (item {number})", item


def parquet_records(path: Path) -> Iterator[tuple[str, Any]]:
    import duckdb

    if path.stat().st_size > MAX_DATA_BYTES:
        raise ValueError(f"the file is over the limit of {MAX_DATA_BYTES:,} bytes.")
    try:
        with duckdb.connect() as db:
            table = db.read_parquet(glob.escape(str(path.absolute())), hive_partitioning=False)
            columns, rows = table.columns, table.limit(MAX_ROWS + 1).fetchall()
    except duckdb.Error as error:
        raise ValueError(f"it cannot be read as Parquet: {str(error).rstrip('.'):.200}.") from None
    _require_few(len(rows))
    return ((f"row {number}", dict(zip(columns, row, strict=True))) for number, row in enumerate(rows, 1))


def _from_csv(text: str, is_header: IsHeader) -> Sheet:
    """The separator is the one under which a header shows, or else the rows of MMLU."""
    tops = {separator: _top(text, separator) for separator in SEPARATORS}
    for separator, top in tops.items():
        for above, cells in enumerate(top):
            if is_header(cells):
                return Sheet(cells, _rows(cells, islice(_split(text, separator), above + 1, None)))
    like_mmlu = Counter(separator for separator, top in tops.items() for cells in top if _is_mmlu(cells))
    for separator, number in like_mmlu.most_common(1):
        above = next(index for index, cells in enumerate(tops[separator]) if len(cells) > 1)
        if 2 * number >= len(tops[separator]) - above and not _is_header_of_mmlu(tops[separator][above]):
            lines = _split(text, separator)
            title = [place for place, _ in islice(lines, above)]
            return Sheet(MMLU_COLUMNS, _rows(MMLU_COLUMNS, lines), title)
    first = (next((cells for cells in top if len(cells) > 1), []) for top in tops.values())
    return Sheet(max(first, key=len), [])


def _is_mmlu(cells: Sequence[str]) -> bool:
    return len(cells) == len(MMLU_COLUMNS) and cells[-1].upper() in MMLU_COLUMNS[1:5]


def _is_header_of_mmlu(cells: Sequence[str]) -> bool:
    return [cell.upper() for cell in cells[1:5]] == MMLU_COLUMNS[1:5] and not _is_mmlu(cells)


def _top(text: str, separator: str) -> list[list[str]]:
    top: list[list[str]] = []
    with suppress(csv.Error):
        start = io.StringIO(text[:2_000_000])
        for cells in csv.reader(start, delimiter=separator, skipinitialspace=True):
            top += filter(None, [_trimmed(cells)])
            if len(top) == HEADER_WITHIN:
                break
    return top


def _split(text: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    """The rows that are not blank."""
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

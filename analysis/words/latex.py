"""A table as LaTeX. It needs the packages booktabs and graphicx."""

import re
from collections.abc import Iterable, Sequence

from ...text import one_line
from .tables import Table

ROWS_A_PAGE = 40
WRAPPED = 36  # characters: a column of words with a longer cell becomes a paragraph
SPECIAL = {character: "\\" + character for character in "%_&#${}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these two would be read as options of the line break before it.
    "[": "{[}",
    "*": "{*}",
}
BEYOND_PDFLATEX = re.compile("[^ -~À-ÏÑ-Ýß-ïñ-ýÿ]")
SHRUNK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def _escape(text: str) -> str:
    """The text as LaTeX. A character that pdfLaTeX has no font for shows there as its code point."""
    plain = "".join(SPECIAL.get(character, character) for character in one_line(text))
    either = r"\ifdefined\Umathchar {0}\else (U+{1:04X})\fi{{}}"
    plain = BEYOND_PDFLATEX.sub(lambda found: either.format(found[0], ord(found[0])), plain)
    plain = re.sub(r'(?<![^ (])"', "``", plain).replace('"', "''")
    return re.sub("-(?=-)", "-{}", plain)


def floats(table: Table, label: str, notes: Sequence[str]) -> str:
    """The table as LaTeX, with one float for each page that it needs."""
    caption = _escape(" ".join(filter(None, [f"{table.title}.", table.note, *notes])))
    pages = [table.rows[start : start + ROWS_A_PAGE] for start in range(0, len(table.rows), ROWS_A_PAGE)]
    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    for number, rows in enumerate(pages):
        if number:
            lines += [r"\clearpage", r"\begin{table}[htbp]", r"\addtocounter{table}{-1}"]
            lines.append(rf"\caption[]{{{_escape(table.title)}, continued.}}")
        else:
            lines += [r"\begin{table}[htbp]", rf"\caption{{{caption}}}", rf"\label{{tab:{label}}}"]
        lines += [r"\medskip\centering\small", SHRUNK_TO_FIT, *_tabular(table, rows), "}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def document(files: Iterable[str]) -> str:
    """A document that holds those files, to see the tables without a paper around them."""
    lines = [r"\documentclass{article}", r"\usepackage{booktabs,graphicx}", r"\begin{document}"]
    lines += [rf"\input{{{name}}}\clearpage" for name in files]
    return "\n".join([*lines, r"\end{document}"]) + "\n"


def _tabular(table: Table, rows: list[list[str]]) -> list[str]:
    widths = [max(len(row[column]) for row in table.rows) for column in range(table.left)]
    columns = "".join("p{16em}" if width > WRAPPED else "l" for width in widths)
    columns += "r" * (len(table.headers) - table.left)
    headings = [_heading(text, "l" if n < table.left else "r") for n, text in enumerate(table.headers)]
    body = [[*map(_escape, row[: table.left]), *map(_number, row[table.left :])] for row in rows]
    head, *rest = (" & ".join(cells) + r" \\" for cells in (headings, *body))
    return [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        head,
        r"\midrule",
        *rest,
        r"\bottomrule",
        r"\end{tabular}%",
    ]


def _heading(text: str, side: str) -> str:
    lines = r"\\".join(map(_escape, text.splitlines()))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}" if "\n" in text else lines


def _number(cell: str) -> str:
    """A cell of numbers. A hyphen is a minus sign before a number, and a dash within a range or by itself."""
    return re.sub(r"((?<!\d)-(?=\d))|-", lambda found: "$-$" if found[1] else "--", _escape(cell))

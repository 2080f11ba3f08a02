import csv

ALIASES = {"e-mail": "email", "email address": "email", "full name": "name"}


def column(title):
    title = title.strip().casefold()
    return ALIASES.get(title, title)


def read_rows(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        lines = csv.reader(file)
        columns = [column(title) for title in next(lines, [])]
        for cells in lines:
            if any(cells):
                yield dict(zip(columns, cells))

from collections import Counter
from itertools import islice

from addresses import plausible
from sheets import read_rows


def load(path, audience):
    rows = read_rows(path)
    if not any(row.get("email") for row in rows):
        raise ValueError("the file has no email addresses")
    return Counter(place(row, audience) for row in rows)


def place(row, audience):
    if not plausible(row.get("email", "")):
        return "skipped"
    return audience.add(row["email"], row.get("name", ""))


def preview(path):
    rows = read_rows(path)
    shown = [(row.get("name", ""), row.get("email", "")) for row in islice(rows, 50)]
    return {"shown": shown, "more": sum(1 for _ in rows)}


def address_batches(path, size=500):
    rows = read_rows(path)
    while batch := list(islice(rows, size)):
        yield [row["email"] for row in batch if plausible(row.get("email", ""))]


def summary(counts):
    return ", ".join(f"{counts[word]} {word}" for word in ("added", "updated", "skipped"))

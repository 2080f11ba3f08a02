from collections import Counter
from itertools import islice

from addresses import plausible
from sheets import read_rows


def load(path, audience):
    if not any(row.get("email") for row in read_rows(path)):
        raise ValueError("the file has no email addresses")
    return Counter(place(row, audience) for row in read_rows(path))


def place(row, audience):
    if not plausible(row.get("email", "")):
        return "skipped"
    return audience.add(row["email"], row.get("name", ""))


def preview(path):
    return [(row.get("name", ""), row.get("email", "")) for row in islice(read_rows(path), 50)]


def summary(counts):
    return ", ".join(f"{counts[word]} {word}" for word in ("added", "updated", "skipped"))

"""Words for the user: text from elsewhere made inert, counts, and suggestions."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches

Notify = Callable[[str], None]  # is given one line that the user should know

# Control characters other than tab and newline, bidirectional overrides, and lone surrogates.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    r"""`text` with whatever a terminal would obey spelt out, as in `\x1b`."""
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:6]) + (f" and {len(names) - 6:,} more" if len(names) > 6 else "")


def span(numbers: Iterable[int], noun: str) -> str:
    """The range of some counts, as in "3 runs" or "3 to 5 runs"."""
    ordered = sorted(numbers)
    low, high = ordered[0], ordered[-1]
    return count(high, noun) if low == high else f"{low:,} to {count(high, noun)}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def percent(value: float | None) -> str:
    """A fraction as a percentage. It is never rounded onto 0% or 100%, which are claims of their own."""
    if value is None:
        return "-"
    if 0 < value <= 0.005:
        return "<1%"
    if 0.995 <= value < 1:
        return ">99%"
    return f"{value:.0%}"


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or else lists some."""
    by_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(wrong.lower(), by_case, n=1, cutoff=0.7):
        return f'Did you mean "{by_case[close[0]]}"?'
    listed = list(by_case.values())
    return f"Choose from: {', '.join(listed[:16])}{', ...' if len(listed) > 16 else '.'}"

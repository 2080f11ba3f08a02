"""A question as a task, and when two free answers to it are the same."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Collection, Sequence
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from functools import cached_property, lru_cache
from string import ascii_uppercase
from typing import Any, Literal, Self

from ..task import NOWHERE, Miniature, Task

LONGEST_FREE_ANSWER = 200

# A comma only separates thousands, so 1,5 and 0,125 are not numbers.
NUMBER = re.compile(
    r"(?P<sign>[-+]?)[$€£¥]? ?(?P<late_sign>-?)"
    r"(?P<digits>(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+|(?=\.[0-9]))(?:\.[0-9]+)?(?:e[-+]?[0-9]{1,2})?)"
    r"(?: ?/ ?(?P<divisor>[1-9][0-9]*))? ?[%$€£¥]?"
)
DECIMAL_COMMA = re.compile(r"[-+$€£¥ ]*[0-9][0-9. ]*,[0-9]+ ?[%$€£¥]?")
WRAPPING = re.compile(r"^(?:[ \"'`*\u201c\u2018]|(?:the|an?) (?=[^\W_]{2}))+|[ \"'`*\u201d\u2019.]+$")
EXACT = Context(prec=4 * LONGEST_FREE_ANSWER, traps=[Inexact])


class QuestionTask(Task):
    """A question, with choices or with a free answer.

    `report` is the question, `files` are its facts, and `outline` has its choices, if it has any. A view
    names the common facts and one seat's private ones. A free answer's key is normalised.
    """

    family: Literal["questions"] = "questions"

    @classmethod
    def of(
        cls,
        name: str,
        question: str,
        choices: Sequence[str],
        truth: Sequence[str],
        decoys: Sequence[str] = (),
        common: Sequence[str] = (),
        private: Sequence[Sequence[str]] = (),
        domain: str = "general",
    ) -> Self:
        """A question from its parts. `private` has each view's facts, and a fact given twice is one fact."""
        names = {fact: f"common {number}" for number, fact in enumerate(dict.fromkeys(common), 1)}
        shared = len(names)
        views = []
        for own in private or [()]:
            for fact in own:
                names.setdefault(fact, f"private {len(names) - shared + 1}")
            views.append(tuple(dict.fromkeys(names[fact] for fact in (*common, *own))))
        return cls(
            name=name,
            kind="decoy" if decoys else "standard",
            domain=domain,
            report=question,
            files={name: fact for fact, name in names.items()},
            outline=tuple(map(_as_an_answer, choices)),
            views=tuple(views),
            truth=tuple(map(_as_an_answer, truth)),
            decoys=tuple(map(_as_an_answer, decoys)),
        )

    @cached_property
    def fingerprint(self) -> str:
        visible = [self.family, self.report, list(self.files.items()), self.outline, self.views]
        return hashlib.sha256(json.dumps(visible).encode()).hexdigest()

    @cached_property
    def excess(self) -> str | None:
        """A question always fits in a prompt, since a larger one is refused when it is read."""
        return None

    @property
    def one_view_suffices(self) -> bool:
        return any(map(self.shows_truth, self.views))

    @property
    def lettered(self) -> bool:
        """Whether choices go by letter. Those of a hidden profile go by the names that its facts use.

        With letters a whole data set needs only a few schemas, and services limit the rate of new ones.
        """
        return len(self.views) == 1

    @property
    def problem(self) -> str:
        choices = [f"{label}. {text}" if self.lettered else text for label, text in self.choices.items()]
        return "\n\n".join(filter(None, [self.report, "\n".join(choices)]))

    @property
    def statement(self) -> str:
        facts = [f"{name}: {fact}" for name, fact in sorted(self.files.items())]
        return "\n\n".join(filter(None, [self.problem, "\n".join(facts)]))

    @cached_property
    def choices(self) -> dict[str, str]:
        return dict(zip(ascii_uppercase if self.lettered else self.outline, self.outline, strict=False))

    @property
    def allowed(self) -> tuple[str, ...]:
        """The names of the choices, sorted so that questions with the same options have the same schema."""
        return tuple(sorted(self.choices))

    def view(self, seat: int, replicate: int, seats: int | None = None) -> tuple[str, ...]:
        """A seat's facts. Views are dealt round the table, so every fact reaches even a small team."""
        size = len(self.views)
        dealt = range(seat, size, seats or size) or [seat]
        held = {name for number in dealt for name in self.views[self.view_number(number, replicate)]}
        return tuple(name for name in self.files if name in held)

    def material(self, view: Sequence[str]) -> dict[str, Any]:
        return {
            "question": self.report,
            "choices": self.choices,
            "lettered": self.lettered,
            "facts": [self.files[name] for name in view],
        }

    def read_answer(self, text: str) -> str:
        longest_choice = max(map(len, self.outline), default=0)
        if len(text) > max(LONGEST_FREE_ANSWER, 2 * longest_choice):
            raise ValueError("too long")
        if not self.outline:
            if not normalised(text):
                raise ValueError("empty")
            return normalised(text)
        in_full = {f"{label}. {choice}": choice for label, choice in self.choices.items()}
        # Exact spellings come first, since choices such as "Aa" and "AA" differ in letter case alone.
        for spelt in (str.strip, normalised):
            for ways in (self.choices, {choice: choice for choice in self.outline}, in_full):
                matches = {choice for way, choice in ways.items() if spelt(way) == spelt(text)}
                if len(matches) == 1:
                    return matches.pop()
        if text == NOWHERE:
            return NOWHERE
        raise ValueError("not one of the choices")

    def shows_truth(self, view: Collection[str]) -> bool:
        """Whether a view holds every fact, since any of them may be the one that decides."""
        return set(self.files) <= set(view)

    def shows_decoy(self, view: Collection[str]) -> bool:
        """Whether there is a decoy and a view holds the common facts, which are the ones that mislead."""
        return bool(self.decoys) and set(self.files).intersection(*self.views) <= set(view)

    def is_covered_by(self, seats: int) -> bool:
        return True

    def changes_from(self, before: Task) -> list[str]:
        parts = {"the question": ["report"], "its choices": ["outline"], "its facts": ["files", "views"]}
        return [
            part
            for part, names in parts.items()
            if any(getattr(before, name) != getattr(self, name) for name in names)
        ]

    def miniature(self, together: Sequence[Task], replicate: int) -> Miniature:
        views = (sorted(self.view(seat, replicate)) for seat in range(len(self.views)))
        return tuple(tuple((name, name) for name in view) for view in views)


@lru_cache(1024)  # the same few letters and numbers name the choices of every question
def normalised(answer: str) -> str:
    """The one spelling of an answer: `$1,234.00` becomes `1234`, and `The  Nile.` becomes `nile`."""
    text = unicodedata.normalize("NFC", " ".join(answer.casefold().split())).replace("\u2212", "-")
    text = WRAPPING.sub("", text) or text
    number = NUMBER.fullmatch(text)
    if not number or (number["sign"] and number["late_sign"]):
        return _as_an_answer(text)
    value = Fraction(number["sign"] + number["late_sign"] + number["digits"].replace(",", ""))
    value /= int(number["divisor"] or 1)
    try:
        return f"{EXACT.divide(Decimal(value.numerator), value.denominator):f}"
    except Inexact:
        return str(value)


def has_decimal_comma(answer: str) -> bool:
    """Whether an answer is a number as much of Europe writes one, which `normalised` would take for text."""
    return bool(DECIMAL_COMMA.fullmatch(normalised(answer)))


def _as_an_answer(text: str) -> str:
    """The text, except that "none" becomes "None", or it would pass for a seat that cannot tell."""
    return text.capitalize() if text == NOWHERE else text

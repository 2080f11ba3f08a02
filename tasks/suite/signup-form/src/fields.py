from typing import NamedTuple


class Field(NamedTuple):
    name: str
    longest: int
    pattern: str | None = None


SIGNUP = [
    Field("name", 80),
    Field("email", 254, r"[^@\s]+@[^@\s]+"),
    Field("postcode", 8, r"[A-Za-z0-9 ]+"),
]


def as_html(field):
    return f'<input name="{field.name}" maxlength="{field.longest}" required>'

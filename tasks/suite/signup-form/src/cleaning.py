import unicodedata
from urllib.parse import parse_qsl

SPECIAL = {
    "email": lambda value: value.removeprefix("mailto:"),
    "postcode": lambda value: value.upper(),
}


def tidy(name, value):
    value = " ".join(unicodedata.normalize("NFC", value).split())
    return SPECIAL.get(name, lambda value: value)(value)


def read_form(body, fields):
    sent = dict(parse_qsl(body))
    return {field.name: tidy(field.name, sent.get(field.name, "")) for field in fields}

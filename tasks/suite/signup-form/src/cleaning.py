import unicodedata
from urllib.parse import parse_qsl


def tidy(value):
    return " ".join(unicodedata.normalize("NFC", value).split())


def read_form(body, fields):
    sent = dict(parse_qsl(body))
    return {field.name: tidy(sent.get(field.name, "")) for field in fields}

import unicodedata

from wire import Reader


def nickname(wanted):
    name = unicodedata.normalize("NFC", wanted).strip()[:24]
    if not name or not name.isprintable():
        raise ValueError("choose another name")
    return name


class Member:
    def __init__(self, name, send):
        self.name = nickname(name)
        self.send = send
        self.reader = Reader()

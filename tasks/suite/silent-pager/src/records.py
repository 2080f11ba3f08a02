import re
from typing import NamedTuple

# Numbered as syslog numbers them.
SEVERITIES = ("emergency", "alert", "critical", "error", "warning", "notice", "info", "debug")
LINE = re.compile(r"(?:<(\d{1,3})>)?(\S+) (.*)")


class Record(NamedTuple):
    host: str
    text: str
    severity: int | None
    team: str | None = None


def level(name):
    return SEVERITIES.index(name)


def parse(line):
    if not (match := LINE.match(line)):
        return None
    priority, host, text = match.groups()
    return Record(host.lower(), text, int(priority) % 8 if priority else None)

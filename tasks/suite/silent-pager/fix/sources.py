from fnmatch import fnmatch

from records import level


class Sources:
    """What we know about the machines that send us logs."""

    def __init__(self):
        self.entries = []

    def register(self, pattern, team, usual="info"):
        self.entries.append((pattern.lower(), team, level(usual)))

    def lookup(self, host):
        for pattern, team, usual in self.entries:
            if fnmatch(host, pattern):
                return team, usual
        return "platform", level("info")

    def complete(self, record):
        team, usual = self.lookup(record.host)
        return record._replace(team=team, severity=usual if record.severity is None else record.severity)

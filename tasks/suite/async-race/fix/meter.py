from collections import Counter


class Meter:
    """Gathers usage in memory, so that requests do not wait for storage."""

    def __init__(self, ledger):
        self.ledger = ledger
        self.pending = Counter()

    def record(self, account, units):
        if units < 0:
            raise ValueError("units must not be negative")
        self.pending[account] += units

    async def flush(self):
        for account, units in sorted(self.pending.items()):
            await self.ledger.charge(account, units)
            self.pending -= Counter({account: units})

    def backlog(self):
        return self.pending.total()

import asyncio
from contextlib import asynccontextmanager


class Allowance:
    def __init__(self, total):
        self.total = total
        self.used = 0
        self.changed = asyncio.Condition()

    @asynccontextmanager
    async def holding(self, amount):
        if amount > self.total:
            raise ValueError(f"{amount} can never fit in {self.total}")
        await self.take(amount)
        try:
            yield
        finally:
            await self.give_back(amount)

    async def give_back(self, amount):
        async with self.changed:
            self.used -= amount
            self.changed.notify_all()

    async def take(self, amount):
        async with self.changed:
            if self.used + amount > self.total:
                await self.changed.wait()
            self.used += amount

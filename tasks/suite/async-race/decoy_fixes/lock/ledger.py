import asyncio


class Ledger:
    """The billable units of each account."""

    def __init__(self, storage):
        self.storage = storage
        self.lock = asyncio.Lock()

    async def charge(self, account, units):
        async with self.lock:
            total = await self.storage.get(account, 0)
            total += units
            await self.storage.put(account, total)

    async def invoice(self, account, cents_per_unit):
        units = await self.storage.get(account, 0)
        return {"account": account, "units": units, "cents": units * cents_per_unit}

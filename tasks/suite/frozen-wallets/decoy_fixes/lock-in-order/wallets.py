import asyncio
from collections import defaultdict
from contextlib import AsyncExitStack

ADD = "UPDATE wallets SET cents = cents + ? WHERE owner = ?"
READ = "SELECT cents FROM wallets WHERE owner = ?"


class Wallets:
    def __init__(self, pool):
        self.pool = pool
        self.locks = defaultdict(asyncio.Lock)

    async def balance(self, owner):
        return await self.pool.value(READ, owner) or 0

    async def apply(self, changes):
        async with AsyncExitStack() as held:
            for owner in sorted({owner for owner, _ in changes}):
                await held.enter_async_context(self.locks[owner])
            await self.pool.run([(ADD, (cents, owner)) for owner, cents in changes])

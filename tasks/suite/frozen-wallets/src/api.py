import asyncio
from collections import Counter


class Api:
    def __init__(self, wallets):
        self.wallets = wallets

    async def transfer(self, payer, payee, cents):
        await self.split_bill(payee, [payer], cents)

    async def split_bill(self, host, guests, cents_each):
        """Each guest pays the host."""
        if not 0 < cents_each <= 50_000:
            raise ValueError("the amount must be between 0.01 and 500.00")
        net = Counter()
        for guest in guests:
            net[guest] -= cents_each
            net[host] += cents_each
        await self.wallets.apply(sorted(net.items()))

    async def overview(self, owner):
        return {"owner": owner, "cents": await self.wallets.balance(owner)}

    async def watch(self, owner, cents):
        """Answers once the balance differs from the one on the phone's screen."""
        while (latest := await self.overview(owner))["cents"] == cents:
            await asyncio.sleep(1)
        return latest

    async def health(self, seconds=2):
        """The monitoring calls this directly."""
        try:
            await asyncio.wait_for(self.wallets.balance("house"), seconds)
        except TimeoutError:
            return "slow"
        return "ok"

import asyncio


class Service:
    """Answers API requests, at one unit a word."""

    def __init__(self, meter, interval):
        self.meter = meter
        self.interval = interval

    async def __aenter__(self):
        self.running = True
        self.worker = asyncio.create_task(self.work())
        return self

    async def handle(self, account, text):
        words = text.split()
        self.meter.record(account, len(words))
        return {"words": len(words), "distinct": len(set(words))}

    async def work(self):
        while self.running or self.meter.backlog():
            await asyncio.sleep(self.interval)
            await self.meter.flush()

    async def __aexit__(self, *error):
        self.running = False
        await self.worker

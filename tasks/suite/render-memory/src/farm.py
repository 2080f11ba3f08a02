import asyncio

from allowance import Allowance
from sizing import megabytes


class Farm:
    def __init__(self, renderer, limit=1000):
        self.renderer = renderer
        self.memory = Allowance(limit)
        self.running = set()

    async def render(self, job):
        async with self.memory.holding(megabytes(job)):
            self.running.add(job)
            try:
                return await self.renderer(job)
            finally:
                self.running.discard(job)

    async def render_all(self, jobs):
        results = await asyncio.gather(*map(self.render, jobs), return_exceptions=True)
        return {job.number: result for job, result in zip(jobs, results)}

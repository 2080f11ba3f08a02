import asyncio

from farm import Farm
from sizing import Job, megabytes


def test_a_rush_of_orders_stays_within_the_limit():
    in_use = []

    async def renderer(job):
        in_use.append(sum(map(megabytes, farm.running)))
        for _ in range(5):
            await asyncio.sleep(0)
        return "done"

    farm = Farm(renderer)
    results = asyncio.run(farm.render_all([Job(number, "A1") for number in range(10)]))
    assert list(results.values()) == ["done"] * 10
    assert max(in_use) <= 1000

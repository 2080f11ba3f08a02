import asyncio

from ledger import Ledger
from meter import Meter
from service import Service
from storage import Storage


async def billed_units(clients, requests):
    # Every delay is zero, so the event loop takes its tasks in the same order each time.
    ledger = Ledger(Storage(latency=0))

    async def client():
        for _ in range(requests):
            await service.handle("acme", "three short words")
            await asyncio.sleep(0)

    async with Service(Meter(ledger), interval=0) as service:
        await asyncio.gather(*(client() for _ in range(clients)))
    return (await ledger.invoice("acme", cents_per_unit=2))["units"]


def test_a_busy_account_is_billed_for_every_word():
    assert asyncio.run(billed_units(clients=4, requests=25)) == 4 * 25 * 3

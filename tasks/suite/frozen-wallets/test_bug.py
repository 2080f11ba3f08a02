import asyncio

from api import Api
from pool import Pool
from server import Server
from wallets import Wallets


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)


class Connection:
    async def transaction(self, statements):
        await turns(5)
        return []

    def reset(self):
        pass


async def finished_after_phones_lose_signal():
    server = Server(Api(Wallets(Pool([Connection(), Connection()]))))

    def pay(socket, payer, payee):
        return server.on_request(socket, "transfer", {"payer": payer, "payee": payee, "cents": 500})

    for request in (
        lambda: pay("phone", "ana", "ben"),
        lambda: server.on_request("phone", "watch", {"owner": "ana", "cents": 0}),
    ) * 2:
        request()
        await turns(2)
        server.on_close("phone")
        await turns(20)
        assert asyncio.all_tasks() == {asyncio.current_task()}, "work goes on for a phone that has left"
    payments = [pay(n, *pair) for n, pair in enumerate([("ana", "ben"), ("ben", "ana")] * 2)]
    await turns(200)
    return [payment.done() and payment.exception() is None for payment in payments]


def test_payments_go_on_after_clients_hang_up():
    assert asyncio.run(finished_after_phones_lose_signal()) == [True] * 4


class BackingUp(Connection):
    busy = True

    async def transaction(self, statements):
        if self.busy:
            await asyncio.Event().wait()
        return []


async def finished_after_a_backup():
    connection = BackingUp()
    api = Api(Wallets(Pool([connection])))
    assert await api.health(seconds=0.05) == "slow"
    connection.busy = False
    payment = Server(api).on_request("phone", "transfer", {"payer": "ana", "payee": "ben", "cents": 500})
    await turns(200)
    return payment.done() and payment.exception() is None


def test_payments_go_on_after_the_database_was_slow():
    assert asyncio.run(finished_after_a_backup())

import asyncio

from bucket import Bucket
from gallery import Gallery
from intake import receive, sync
from resizer import Resizer


class Node:
    async def resize(self, data, width):
        for _ in data:  # a larger photo takes more turns of the event loop
            await asyncio.sleep(0)
        return data[:4]


class OverloadedNode:
    async def resize(self, data, width):
        for _ in range(1000):
            await asyncio.sleep(0)
        raise TimeoutError


def test_each_listing_gets_its_own_cover():
    bucket = Bucket("https://img.example.com")
    gallery = Gallery(Resizer([OverloadedNode(), Node()]), bucket)
    form = {1: ("a/IMG_0001.JPG", b"barn" * 20), 2: ("b/IMG_0001.JPG", b"flat" * 2)}
    asyncio.run(receive(gallery, form))
    assert [bucket.get(card["picture"]) for card in gallery.cards([1, 2])] == [b"barn", b"flat"]


def test_so_does_each_listing_in_a_feed():
    bucket = Bucket("https://img.example.com")
    gallery = Gallery(Resizer([Node()]), bucket)
    rows = [{"id": n, "file": "IMG_0001.JPG", "data": data} for n, data in enumerate([b"barn" * 20, b"flat"])]
    asyncio.run(sync(gallery, {"sold": [], "new": rows}))
    assert [bucket.get(card["picture"]) for card in gallery.cards([0, 1])] == [b"barn", b"flat"]


def test_the_overloaded_node_is_the_one_retired():
    nodes = [OverloadedNode(), Node()]
    assert asyncio.run(Resizer(nodes).retire_slowest()) is nodes[0]

from contextlib import suppress

from fanout import quickest, spread


class Resizer:
    def __init__(self, nodes):
        self.nodes = nodes

    async def shrink(self, photo):
        """At any time, some of the nodes are too busy to answer."""
        return await quickest(lambda node: node.resize(photo.data, width=320), self.nodes)

    async def retire_slowest(self):
        async def ping(node):
            with suppress(TimeoutError):
                await node.resize(b"ping", width=1)
            return node

        *self.nodes, slowest = [node async for node in spread(ping, self.nodes)]
        return slowest

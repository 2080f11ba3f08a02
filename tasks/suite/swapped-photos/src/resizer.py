from fanout import quickest


class Resizer:
    def __init__(self, nodes):
        self.nodes = nodes

    async def shrink(self, photo):
        return await quickest(lambda node: node.resize(photo.data, width=320), self.nodes)

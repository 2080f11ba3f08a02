import asyncio


class Pool:
    def __init__(self, connections):
        self.idle = asyncio.Queue()
        for connection in connections:
            self.idle.put_nowait(connection)

    async def run(self, statements):
        """The rows of the last statement. All of them take effect, or none."""
        connection = await self.idle.get()
        try:
            rows = await connection.transaction(statements)
        except BaseException:
            connection.reset()
            self.idle.put_nowait(connection)
            raise
        self.idle.put_nowait(connection)
        return rows

    async def value(self, query, *parameters):
        rows = await self.run([(query, parameters)])
        return rows[0][0] if rows else None

import asyncio
from contextlib import aclosing


async def spread(function, items):
    running = [asyncio.ensure_future(function(item)) for item in items]
    try:
        for result in asyncio.as_completed(running):
            yield await result
    finally:
        for call in running:
            call.cancel()


async def quickest(function, items):
    async with aclosing(spread(function, items)) as results:
        return await anext(results)

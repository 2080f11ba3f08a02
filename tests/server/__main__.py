"""The stand-in in a process of its own. It prints its address."""

import argparse
import asyncio
import json

from .script import hashed
from .server import Server


async def serve(latency, padding, log):
    server = Server(latency, keep=False)

    def script(seen):
        if log:
            print(json.dumps(seen.body), file=log, flush=True)
        return hashed(seen, padding)

    server.script = script
    await server.start()
    print(server.url, flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0, help="seconds")
    parser.add_argument("--padding", type=int, default=0, help="lengthens each reply by 30 characters a unit")
    parser.add_argument("--log", type=argparse.FileType("a"), help="a file for the requests' bodies")
    asyncio.run(serve(**vars(parser.parse_args())))

from zlib import crc32


class Topic:
    """A client's view of the broker's log, which outlives our processes."""

    def __init__(self, count):
        self.logs = [[] for _ in range(count)]

    def partitions(self):
        return range(len(self.logs))

    def append(self, key, message):
        self.logs[crc32(key.encode()) % len(self.logs)].append(message)

    def end(self, partition):
        return len(self.logs[partition])

    def fetch(self, partition, offset, limit=20):
        return self.logs[partition][offset : offset + limit]

from collections import OrderedDict


class Recent:
    """A mapping of bounded size."""

    def __init__(self, capacity):
        self.capacity = capacity
        self.entries = OrderedDict()

    def get(self, key):
        if key not in self.entries:
            return None
        self.entries.move_to_end(key)
        return self.entries[key]

    def put(self, key, value):
        self.discard(key)
        self.trim(self.capacity - 1)
        self.entries[key] = value

    def keys(self):
        return list(reversed(self.entries))

    def values(self):
        return list(reversed(self.entries.values()))

    def discard(self, key):
        self.entries.pop(key, None)

    def trim(self, size):
        while len(self.entries) > size:
            self.entries.popitem()

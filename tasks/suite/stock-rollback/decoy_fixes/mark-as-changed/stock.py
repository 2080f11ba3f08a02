from collections import Counter


class Stock:
    def __init__(self, state):
        self.shelf = Counter(state.get("shelf", {}))
        self.losses = Counter(state.get("losses", {}))
        self.changed = False

    def receive(self, sku, count):
        self.shelf[sku] += count
        self.changed = True

    def pick(self, sku, count):
        if count > self.shelf[sku]:
            raise ValueError(f"only {self.shelf[sku]} of {sku} left")
        self.shelf[sku] -= count
        self.changed = True

    def write_off(self, sku, count):
        count = min(count, self.shelf[sku])
        self.shelf[sku] -= count
        self.losses[sku] += count
        self.changed = True

    def state(self):
        return {"shelf": dict(self.shelf), "losses": dict(self.losses)}

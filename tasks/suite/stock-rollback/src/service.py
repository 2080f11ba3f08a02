from stock import Stock


class Service:
    def __init__(self, archive):
        self.archive = archive
        self.stock = Stock(archive.read())

    def scan(self, line):
        """A line from a handheld scanner, such as "IN mug 12"."""
        verb, sku, count = line.split()
        actions = {"IN": self.stock.receive, "OUT": self.stock.pick, "BIN": self.stock.write_off}
        actions[verb](sku, int(count))
        if verb == "BIN":  # the accounts office reads losses from the archive
            self.save()
        return self.stock.shelf[sku]

    def save(self):
        self.archive.write(self.stock.state())
        self.stock.changed = False

    def checkpoint(self):
        """Called every hour, and on shutdown."""
        if self.stock.changed:
            self.save()

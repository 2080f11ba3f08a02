class Memo:
    def __init__(self, clock, seconds=60):
        self.clock = clock
        self.seconds = seconds
        self.entries = {}

    def call(self, function, *arguments, **options):
        key = (function.__qualname__, *arguments, *sorted(options.items()))
        if not self.fresh(key):
            self.entries[key] = (self.clock(), function(*arguments, **options))
        return self.entries[key][1]

    def fresh(self, key):
        return key in self.entries and self.clock() - self.entries[key][0] < self.seconds

    def clear(self):
        self.entries.clear()

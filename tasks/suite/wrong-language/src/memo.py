def signature(function, arguments, options):
    return (function.__qualname__, *arguments, *sorted(options))


class Memo:
    """Keeps the results of slow calls for a short while."""

    def __init__(self, clock, seconds=60):
        self.clock = clock
        self.seconds = seconds
        self.entries = {}

    def call(self, function, *arguments, **options):
        key = signature(function, arguments, options)
        expires, value = self.entries.get(key, (0, None))
        if expires <= self.clock():
            value = function(*arguments, **options)
            self.entries[key] = (self.clock() + self.seconds, value)
        return value

    def clear(self):
        self.entries.clear()

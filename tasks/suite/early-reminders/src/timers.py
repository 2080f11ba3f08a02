class Timers:
    def __init__(self, clock):
        self.clock = clock
        self.waiting = []

    def after(self, seconds, action):
        self.waiting.append((self.clock().timestamp() + seconds, action))

    def tick(self):
        """Called once a minute."""
        now = self.clock().timestamp()
        ready = [action for due, action in self.waiting if due <= now]
        self.waiting = [(due, action) for due, action in self.waiting if due > now]
        for action in ready:
            action()

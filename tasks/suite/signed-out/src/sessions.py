from recent import Recent
from tokens import digest, new_token

IDLE_SECONDS = 8 * 3600


class Sessions:
    def __init__(self, clock, licensed_seats):
        self.clock = clock
        self.live = Recent(licensed_seats)

    def begin(self, user):
        token = new_token()
        self.live.put(digest(token), {"user": user, "seen": self.clock()})
        return token

    def resume(self, token):
        session = self.live.get(digest(token))
        if session is None or self.clock() - session["seen"] > IDLE_SECONDS:
            self.end(token)
            return None
        session["seen"] = self.clock()
        return session["user"]

    def last_active(self, count):
        return [session["user"] for session in self.live.values()[:count]]

    def relicense(self, seats):
        self.live.capacity = seats
        self.live.trim(seats)

    def end(self, token):
        self.live.discard(digest(token))

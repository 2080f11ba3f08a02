from collections import defaultdict
from http.cookies import SimpleCookie

from recent import Recent


class Intranet:
    def __init__(self, sessions, directory):
        self.sessions = sessions
        self.directory = directory
        self.visited = defaultdict(lambda: Recent(5))

    def login(self, user, password):
        if not self.directory(user, password):
            return 401, ""
        return 200, f"sid={self.sessions.begin(user)}; HttpOnly; Secure"

    def get(self, path, cookies):
        cookie = SimpleCookie(cookies).get("sid")
        user = cookie and self.sessions.resume(cookie.value)
        if not user:
            return 302, "/login"
        self.visited[user].put(path, True)
        return 200, {"page": path, "history": self.visited[user].keys(), "online": self.sessions.last_active(2)}

from http.cookies import SimpleCookie


class Intranet:
    def __init__(self, sessions, directory):
        self.sessions = sessions
        self.directory = directory

    def login(self, user, password):
        if not self.directory(user, password):
            return 401, ""
        return 200, f"sid={self.sessions.begin(user)}; HttpOnly; Secure"

    def get(self, path, cookies):
        cookie = SimpleCookie(cookies).get("sid")
        user = cookie and self.sessions.resume(cookie.value)
        return (200, f"{path} for {user}") if user else (302, "/login")

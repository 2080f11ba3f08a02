from paths import within


class Guard:
    def __init__(self, grants):
        self.grants = grants
        self.answers = {}

    def require(self, user, path):
        if not self.allows(user, path):
            raise PermissionError(path)

    def visible(self, user, paths):
        return [path for path in paths if self.allows(user, path)]

    def allows(self, user, path):
        if path not in self.answers:
            self.answers[path] = any(within(path, folder) for folder in self.grants.held_by(user))
        return self.answers[path]

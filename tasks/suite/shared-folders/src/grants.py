from collections import defaultdict

from paths import canonical


class Grants:
    def __init__(self):
        self.folders = defaultdict(set)

    def give(self, user, folder):
        if not (folder := canonical(folder)):
            raise ValueError("the top folder cannot be shared")
        self.folders[user].add(folder)

    def revoke(self, user, folder):
        self.folders[user].discard(canonical(folder))

    def held_by(self, user):
        return sorted(self.folders[user])

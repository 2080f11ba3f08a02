from collections import defaultdict

from paths import canonical


class Grants:
    def __init__(self):
        self.folders = defaultdict(set)
        self.groups = defaultdict(set)

    def give(self, holder, folder):
        if not (folder := canonical(folder)):
            raise ValueError("the top folder cannot be shared")
        self.folders[holder].add(folder)

    def revoke(self, holder, folder):
        self.folders[holder].discard(canonical(folder))

    def enrol(self, user, group):
        self.groups[user].add(group)

    def held_by(self, user):
        return set().union(*(self.folders[holder] for holder in (user, *self.groups[user])))

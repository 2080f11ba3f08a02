from guard import Guard
from paths import breadcrumbs, canonical, within


class Portal:
    def __init__(self, grants, documents):
        self.grants = grants
        self.documents = documents
        self.audit = []

    def open(self, user, path):
        path = canonical(path)
        Guard(self.grants).require(user, path)
        self.audit.append((user, path))
        return {"trail": breadcrumbs(path), "text": self.documents[path]}

    def download(self, user, folder):
        folder = canonical(folder)
        Guard(self.grants).require(user, folder)
        self.audit.append((user, folder))
        return {path: text for path, text in self.documents.items() if within(path, folder)}

    def search(self, user, word):
        """The documents that mention a word, among those that the user may read."""
        hits = [path for path, text in self.documents.items() if word.casefold() in text.casefold()]
        return Guard(self.grants).visible(user, sorted(hits))

import json


class Bookmarks:
    """How far each partition has been read."""

    def __init__(self, path):
        self.path = path
        self.offsets = {}
        self.unsaved = 0
        if self.path.exists():
            self.offsets = json.loads(self.path.read_text())

    def position(self, partition):
        return self.offsets.get(partition, 0)

    def advance(self, partition):
        self.offsets[partition] = self.offsets.get(partition, 0) + 1
        self.save()

    def save(self):
        # A rename, so that a power cut leaves either the old file or the new one.
        draft = self.path.with_suffix(".tmp")
        draft.write_text(json.dumps(self.offsets))
        draft.replace(self.path)
        self.unsaved = 0

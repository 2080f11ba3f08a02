import json


class Archive:
    """Numbered snapshots in a folder. The last few are kept."""

    def __init__(self, folder, keep=3):
        self.folder = folder
        self.keep = keep

    def files(self):
        return {path.stem.removeprefix("snapshot-"): path for path in self.folder.glob("snapshot-*.json")}

    def write(self, state):
        number = max(map(int, self.files()), default=0) + 1
        draft = self.folder / "draft.tmp"
        draft.write_text(json.dumps(state))
        draft.replace(self.folder / f"snapshot-{number}.json")
        self.prune(number - self.keep)

    def read(self):
        if not (files := self.files()):
            return {}
        return json.loads(files[max(files)].read_text())

    def prune(self, up_to):
        for number, path in self.files().items():
            if int(number) <= up_to:
                path.unlink()

import json


class Archive:
    """Numbered snapshots in a folder. The last few are kept."""

    def __init__(self, folder, keep=3):
        self.folder = folder
        self.keep = keep
        folder.mkdir(parents=True, exist_ok=True)
        self.number = max((int(path.stem) for path in folder.glob("*.json")), default=0)

    def read(self, back=0):
        if back >= min(self.number, self.keep):
            return {}
        return json.loads((self.folder / f"{self.number - back}.json").read_text())

    def write(self, state):
        draft = self.folder / "draft.tmp"
        draft.write_text(json.dumps(state))
        draft.replace(self.folder / f"{self.number + 1}.json")
        self.number += 1
        (self.folder / f"{self.number - self.keep}.json").unlink(missing_ok=True)

from hashlib import sha256
from pathlib import PurePosixPath


class Bucket:
    def __init__(self, host):
        self.host = host
        self.objects = {}

    def get(self, url):
        return self.objects[url.removeprefix(f"{self.host}/")]

    def put(self, folder, path, data):
        key = f"{folder}/{sha256(data).hexdigest()}{PurePosixPath(path).suffix.lower()}"
        self.objects[key] = data
        return f"{self.host}/{key}"

    def usage(self):
        totals = {}
        for key, data in self.objects.items():
            folder = key.partition("/")[0]
            totals[folder] = totals.get(folder, 0) + len(data)
        return totals

from records import parse


class Collector:
    def __init__(self, sources, oncall):
        self.sources = sources
        self.oncall = oncall
        self.archive = []

    def receive(self, datagram):
        for line in datagram.decode(errors="replace").splitlines():
            self.archive.append(line)
            if record := parse(line):
                self.oncall.consider(self.sources.complete(record))

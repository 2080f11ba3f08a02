from collections import defaultdict


class Links:
    def __init__(self):
        self.inputs = defaultdict(set)
        self.readers = defaultdict(set)

    def connect(self, cell, inputs):
        """Replace what a cell reads."""
        for old in self.inputs[cell]:
            self.readers[old].discard(cell)
        self.inputs[cell] = set(inputs)
        for new in inputs:
            self.readers[new].add(cell)

    def reach(self, cell):
        found, queue = {cell}, list(self.readers[cell])
        while queue:
            if (other := queue.pop()) not in found:
                found.add(other)
                queue.extend(self.inputs[other])
        return found

    def is_final(self, cell):
        return bool(self.inputs[cell]) and not self.readers[cell]

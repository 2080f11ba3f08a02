from formulas import evaluate, names, parse
from links import Links


class Sheet:
    def __init__(self):
        self.texts = {}
        self.values = {}
        self.links = Links()

    def enter(self, cell, text):
        cell = cell.lower()
        self.texts[cell] = text
        self.links.connect(cell, names(parse(text)))
        for other in self.links.reach(cell):
            self.values.pop(other, None)

    def value(self, cell):
        if cell not in self.values:
            self.values[cell] = evaluate(parse(self.texts.get(cell, "0")), self.value)
        return self.values[cell]

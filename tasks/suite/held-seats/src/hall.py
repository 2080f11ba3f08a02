class Hall:
    def __init__(self, rows, width):
        self.states = {f"{row}{number}": "free" for row in rows for number in range(1, width + 1)}

    def move(self, seat, before, after):
        if self.states[seat] != before:
            raise ValueError(f"seat {seat} is {self.states[seat]}")
        self.states[seat] = after

    def on_sale(self):
        return [seat for seat, state in self.states.items() if state == "free"]

    def plan(self):
        marks = {"free": "o", "held": "-", "sold": "x"}
        rows = {}
        for seat, state in self.states.items():
            rows[seat[0]] = rows.get(seat[0], "") + marks[state]
        return "\n".join(f"{row} {line}" for row, line in rows.items())

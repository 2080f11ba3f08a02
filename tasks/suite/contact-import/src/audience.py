from addresses import canonical


class Audience:
    def __init__(self):
        self.people = {}
        self.unsubscribed = set()

    def add(self, address, name):
        key = canonical(address)
        if key in self.unsubscribed:
            return "skipped"
        outcome = "updated" if key in self.people else "added"
        self.people[key] = name.strip() or self.people.get(key, "")
        return outcome

    def unsubscribe(self, address):
        self.unsubscribed.add(canonical(address))
        self.people.pop(canonical(address), None)

    def page(self, number, size=100):
        """Pages are numbered from 1."""
        return sorted(self.people.items())[(number - 1) * size : number * size]

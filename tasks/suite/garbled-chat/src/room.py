import json

from wire import frame


class Room:
    def __init__(self, history):
        self.history = history
        self.members = []

    def join(self, member):
        self.members.append(member)

    def on_data(self, member, chunk):
        for text in member.reader.feed(chunk):
            self.history.append(json.dumps({"from": member.name, "text": text}))
            for other in self.members:
                if other is not member:
                    other.send(frame(f"{member.name}: {text}"))
        if member.reader.overflowing():
            self.members.remove(member)

    def scroll_back(self, count):
        return [json.loads(record) for record in self.history.last(count)]

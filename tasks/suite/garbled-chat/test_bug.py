from history import History
from members import Member
from room import Room


def test_a_long_message_survives_arriving_in_packets():
    text = "明日の会議は十時からです。" * 60
    room, member = Room(History()), Member("Aiko", send=None)
    live = []
    room.join(member)
    room.join(Member("Ben", send=live.append))
    data = text.encode() + b"\n"
    for start in range(0, len(data), 1460):
        room.on_data(member, data[start : start + 1460])
    assert live == [f"Aiko: {text}\n".encode()]
    assert room.scroll_back(5) == [{"from": "Aiko", "text": text}]

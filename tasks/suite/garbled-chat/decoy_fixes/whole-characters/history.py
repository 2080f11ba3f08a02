COLUMN_BYTES = 255


def segments(record):
    """The record in pieces that fit the table's text column."""
    pieces = []
    while record:
        pieces.append(record.encode()[:COLUMN_BYTES].decode(errors="ignore"))
        record = record[len(pieces[-1]) :]
    return pieces


class History:
    def __init__(self):
        self.rows = []
        self.count = 0

    def append(self, record):
        self.count += 1
        self.rows.extend((self.count, piece) for piece in segments(record))

    def last(self, count):
        """The newest records, oldest first, each put together again."""
        records = {}
        for number, piece in self.rows:
            if number > self.count - count:
                records[number] = records.get(number, "") + piece
        return list(records.values())

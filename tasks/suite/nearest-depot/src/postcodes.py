import csv


class Postcodes:
    def __init__(self, lines):
        self.rows = {row["code"]: row for row in csv.DictReader(lines)}

    def row(self, code):
        code = code.strip().zfill(5)
        if code not in self.rows:
            raise LookupError(f"unknown postcode {code}")
        return self.rows[code]

    def position(self, code):
        """In the order that GeoJSON and our maps use."""
        row = self.row(code)
        return float(row["lon"]), float(row["lat"])

    def pin(self, code):
        geometry = {"type": "Point", "coordinates": self.position(code)}
        return {"type": "Feature", "geometry": geometry, "properties": {"name": self.row(code)["town"]}}

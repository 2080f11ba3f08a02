import json

from sphere import Point


class Postcodes:
    def __init__(self, geojson):
        self.features = {}
        self.centres = {}
        for feature in json.loads(geojson)["features"]:
            code = feature["properties"]["code"]
            self.features[code] = feature
            longitude, latitude = feature["geometry"]["coordinates"]
            self.centres[code] = Point(latitude, longitude)

    def pin(self, code):
        return {"type": "FeatureCollection", "features": [self.features[code]]}

    def on_screen(self, west, south, east, north):
        for code, feature in self.features.items():
            x, y = feature["geometry"]["coordinates"]
            if west <= x <= east and south <= y <= north:
                yield code

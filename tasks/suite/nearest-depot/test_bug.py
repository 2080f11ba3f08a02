import json

from crews import read_crews
from jobs import collection_fee, job_sheet
from postcodes import Postcodes


def test_calls_are_placed_in_their_own_city():
    features = [
        {"type": "Feature", "properties": {"code": code}, "geometry": {"type": "Point", "coordinates": at}}
        for code, at in {"20095": [10.0, 53.55], "80331": [11.57, 48.14]}.items()
    ]
    postcodes = Postcodes(json.dumps({"type": "FeatureCollection", "features": features}))
    crews = read_crews(
        [{"name": "Hamburg", "lat": "53.6", "lon": "9.9"}, {"name": "Munich", "lat": "48.2", "lon": "11.6"}]
    )
    calls = [{"postcode": code, "fault": "leak"} for code in ("20095", "80331")]
    sheets = [job_sheet(call, crews, postcodes) for call in calls]
    assert sheets[0]["map"]["features"] == features[:1]
    assert list(postcodes.on_screen(9, 53, 11, 54)) == ["20095"]
    assert [sheet["crew"] for sheet in sheets] == ["Hamburg", "Munich"]
    assert collection_fee(calls[0], postcodes) == 2500 + 10 * 393

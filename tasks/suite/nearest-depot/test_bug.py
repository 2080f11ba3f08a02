from jobs import job_sheet, read_crews
from postcodes import Postcodes


def test_a_call_goes_to_the_crew_in_its_own_city():
    postcodes = Postcodes(["code,town,lat,lon", "20095,Hamburg,53.55,10.0", "80331,Munich,48.14,11.57"])
    crews = read_crews(
        [{"name": "Hamburg", "lat": "53.6", "lon": "9.9"}, {"name": "Munich", "lat": "48.2", "lon": "11.6"}]
    )
    sheets = [job_sheet({"postcode": code, "fault": "leak"}, crews, postcodes) for code in postcodes.rows]
    assert sheets[0]["map"]["geometry"]["coordinates"] == (10.0, 53.55)
    assert [sheet["crew"] for sheet in sheets] == ["Hamburg", "Munich"]

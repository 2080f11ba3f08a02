from crews import Crew, available
from sphere import Point, kilometres


def read_crews(rows):
    return [
        Crew(row["name"], Point(latitude=float(row["lat"]), longitude=float(row["lon"])))
        for row in rows
    ]


def assign(call, crews, postcodes):
    site = Point(*postcodes.position(call["postcode"]))
    return min(available(crews), key=lambda crew: kilometres(crew.base, site))


def job_sheet(call, crews, postcodes):
    crew = assign(call, crews, postcodes)
    crew.calls.append(call)
    return {
        "crew": crew.name,
        "fault": call["fault"].strip(),
        "map": postcodes.pin(call["postcode"]),
    }

from crews import available
from sphere import Point, kilometres

WORKSHOP = Point(50.11, 8.68)


def assign(call, crews, postcodes):
    site = postcodes.centres[call["postcode"]]
    return min(available(crews), key=lambda crew: kilometres(crew.base, site))


def collection_fee(call, postcodes):
    """In cents, for a machine that has to go to the workshop."""
    return 2500 + 10 * round(kilometres(WORKSHOP, postcodes.centres[call["postcode"]]))


def job_sheet(call, crews, postcodes):
    crew = assign(call, crews, postcodes)
    crew.calls.append(call)
    return {"crew": crew.name, "fault": call["fault"].strip(), "map": postcodes.pin(call["postcode"])}

from dataclasses import dataclass

BANDS = [(2, 450), (5, 690), (10, 990), (30, 1790)]


@dataclass(frozen=True)
class Parcel:
    """As the carrier's API takes it: sides in millimetres, weight in kilograms."""

    length: float
    width: float
    height: float
    weight: float


def billable_weight(parcel):
    litres = parcel.length * parcel.width * parcel.height / 1_000_000
    return max(parcel.weight, litres / 5)


def tariff(parcel):
    weight = billable_weight(parcel)
    for limit, cents in BANDS:
        if weight <= limit:
            return cents
    raise ValueError("too big for the parcel service")


def booking(parcel, postcode):
    sides = [round(side) for side in (parcel.length, parcel.width, parcel.height)]
    return {"to": postcode, "mm": sides, "kg": parcel.weight}

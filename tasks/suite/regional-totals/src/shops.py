SHOPS = {
    "S01": ("Leeds", "North"),
    "S02": ("York", "North"),
    "S03": ("Derby", "Midlands"),
    "S04": ("Bath", "South"),
    "S05": ("Exeter", "South"),
    "S06": ("Durham", "North"),
}


def town(shop):
    return SHOPS[shop][0]


def area(shop):
    return SHOPS[shop][1]

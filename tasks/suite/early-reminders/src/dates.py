from datetime import UTC, datetime

FORMATS = ("%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M", "%Y-%m-%d %H:%M")


def working_day(day):
    return day.weekday() < 5


def parse(text, zone):
    for pattern in FORMATS:
        try:
            local = datetime.strptime(text.strip(), pattern)
        except ValueError:
            continue
        return local.replace(tzinfo=zone).astimezone(UTC)
    raise ValueError(f"not a date: {text}")


def spoken(moment, zone):
    return moment.astimezone(zone).strftime("%A %d %B at %H:%M")

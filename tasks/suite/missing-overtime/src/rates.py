FULL_WEEK = 40
GRADES = {"picker": 1300, "driver": 1550, "lead": 1800}


def split_hours(hours):
    return min(hours, FULL_WEEK), max(hours - FULL_WEEK, 0)


def gross(grade, plain, overtime):
    return round(GRADES[grade] * (plain + 1.5 * overtime))

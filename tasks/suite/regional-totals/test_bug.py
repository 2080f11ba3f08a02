from datetime import date

from weekly import figures


def test_an_area_has_the_takings_of_all_its_shops():
    def roll(total):
        return ["no,date,total,mode", f"1,2026-03-03,{total},live"]

    totals = [("S01", 25), ("S02", 20), ("S02", 20), ("S03", 30), ("S04", 40), ("S06", 50)]
    week = figures([(shop, roll(total)) for shop, total in totals], date(2026, 3, 2))
    assert week["takings"] == {"North": 95, "Midlands": 30, "South": 40}

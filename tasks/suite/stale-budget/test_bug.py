from display import lines, reopen, save, tints
from sheet import Sheet


def test_a_change_reaches_the_total():
    sheet = Sheet()
    cells = {"guests": "40", "catering": "guests * 30", "venue": "900", "total": "catering + venue"}
    for cell, text in cells.items():
        sheet.enter(cell, text)
    assert sheet.value("total") == 2100
    sheet.enter("guests", "50")
    assert sheet.value("catering") == 1500
    assert lines(sheet) == lines(reopen(save(sheet)))
    assert tints(sheet, "guests") == {"guests": "grey", "catering": "orange", "total": "orange"}

import json

from sheet import Sheet


def lines(sheet):
    width = max(map(len, sheet.texts), default=0)
    return [f"{cell:<{width}} {sheet.value(cell):>10,.2f}" for cell in sheet.texts]


def tints(sheet, selected):
    blue = dict.fromkeys(sheet.links.inputs[selected], "blue")
    return blue | dict.fromkeys(sheet.links.reach(selected), "orange") | {selected: "grey"}


def underlined(sheet):
    return [cell for cell in sheet.texts if sheet.links.is_final(cell)]


def save(sheet):
    return json.dumps(sheet.texts, indent=2)


def reopen(saved):
    sheet = Sheet()
    for cell, text in json.loads(saved).items():
        sheet.enter(cell, text)
    return sheet

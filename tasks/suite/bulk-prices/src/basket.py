from collections import Counter


def read_line(line):
    count, _, name = line.lower().partition(" x ")
    return name.strip(), int(count.replace(",", ""))


def read_basket(text):
    """Lines such as "1,000 x hinge". Lines for the same product add up."""
    basket = Counter()
    for line in filter(str.strip, text.splitlines()):
        name, count = read_line(line)
        basket[name] += count
    return +basket

from math import prod


def parse(text):
    """A sum of products, such as "guests * 30 + venue", as a list of lists."""
    return [[factor.strip().lower() for factor in term.split("*")] for term in text.split("+")]


def names(formula):
    return {factor for term in formula for factor in term if factor.isidentifier()}


def evaluate(formula, lookup):
    def value(factor):
        return lookup(factor) if factor.isidentifier() else float(factor)

    return sum(prod(map(value, term)) for term in formula)

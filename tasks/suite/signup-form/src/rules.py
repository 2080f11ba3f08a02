import re


def present(value):
    return bool(value)


def compile_rules(fields):
    rules = []
    for name, longest, pattern in fields:
        rules.append((name, present, "is missing"))
        rules.append((name, lambda value: len(value) <= longest, "is too long"))
        if pattern:
            rules.append((name, re.compile(pattern).fullmatch, "does not look right"))
    return rules


def complaints(rules, values):
    """The first complaint about each field."""
    found = {}
    for name, holds, message in rules:
        if name not in found and not holds(values.get(name, "")):
            found[name] = f"Your {name} {message}."
    return found

import re

WORDING = {"empty": "is missing", "size": "is too long", "shape": "does not look right"}


def compile_rules(fields):
    rules = []
    for name, longest, pattern in fields:
        rules.append((name, "empty", bool))
        rules.append((name, "size", lambda value, longest=longest: len(value) <= longest))
        if pattern:
            rules.append((name, "shape", re.compile(pattern).fullmatch))
    return rules


def broken(rules, values):
    return filter(lambda rule: not rule[2](values.get(rule[0], "")), rules)


def complaints(rules, values):
    """The first complaint about each field."""
    found = {}
    for name, kind, _ in broken(rules, values):
        found.setdefault(name, f"Your {name} {WORDING[kind]}.")
    return found

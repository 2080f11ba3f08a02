def lookup(settings, path):
    """The value at a dotted path, such as "mail.footer"."""
    value = settings
    for part in path.split("."):
        if not isinstance(value, dict) or part not in value:
            raise KeyError(f"no such setting: {path}")
        value = value[part]
    return value


def overlay(base, changes):
    result = dict(base)
    for path, value in changes.items():
        *sections, last = path.split(".")
        node = result
        for section in sections:
            node[section] = dict(node[section])
            node = node[section]
        node[last] = value
    return result


def check(base, changes):
    for path, value in changes.items():
        expected = type(lookup(base, path))
        if expected is dict or not isinstance(value, expected):
            raise TypeError(f"{path} cannot be set to {value!r}")

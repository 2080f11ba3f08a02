"""Writing a trace task's wiring out as Python: a file for each service, and the bus that joins them."""

import re
from itertools import zip_longest

from .mechanisms import Mechanism
from .wiring import Handler, Wiring

BUS = "bus.py"
# Each service has its own way to pass a request on, as if three people had written them.
ENDINGS = (
    'return {{**{message}, "{field}": {field}, "{job}": {job}}}',
    "return dict({message}, {field}={field}, {job}={job})",
    "{message}.update({field}={field}, {job}={job})\n    return {message}",
)
BUS_SOURCE = '''\
"""Passes each {message} from handler to handler, until its route has no next topic.

Each {message} is a dict. Handlers add to it, and it starts with these fields:

{fields}"""

{imports}

ROUTES = {tables}


def dispatch(topic, {message}):
    while topic is not None:
        handler, topic = ROUTES[topic]
        {message} = handler({message})
    return {message}
'''


def write_program(mechanism: Mechanism, wiring: Wiring) -> dict[str, str]:
    """The source of each file, by its name."""
    files = {BUS: _bus(mechanism)}
    for service, ending in zip(mechanism.services, ENDINGS, strict=True):
        functions = [_function(mechanism, one, ending) for one in wiring.handlers if one.service == service]
        code = "\n\n".join(functions)
        heading = f'"""{mechanism.services[service].about}"""\n{_imports(mechanism, code)}'
        files[f"{service}.py"] = f"{heading}\n\n{code}\n\n{_table(wiring, service)}"
    return dict(sorted(files.items()))


def with_fix(mechanism: Mechanism, files: dict[str, str], handler: Handler) -> dict[str, str]:
    """The file of a flawed handler, with that handler cured."""
    name = f"{handler.service}.py"
    old, new = mechanism.fix(handler.name, handler.value)
    return {name: files[name].replace(old, new)}


def _bus(mechanism: Mechanism) -> str:
    return BUS_SOURCE.format(
        message=mechanism.message,
        fields=mechanism.fields,
        imports="\n".join(f"import {service}" for service in mechanism.services),
        tables=" | ".join(f"{service}.ROUTES" for service in mechanism.services),
    )


def _function(mechanism: Mechanism, handler: Handler, ending: str) -> str:
    job = mechanism.services[handler.service].handlers[handler.name]
    last = ending.format(message=mechanism.message, field=mechanism.field, job=job.partition(" = ")[0])
    return f"{mechanism.opening(handler.name, handler.value)}    {job}\n    {last}\n"


def _imports(mechanism: Mechanism, code: str) -> str:
    words, lines = set(re.findall(r"\w+", code)), ""
    for module, names in mechanism.imports.items():
        if used := [name for name in names if name in words]:
            lines += f"\nfrom {module} import {', '.join(used)}\n"
    return lines


def _table(wiring: Wiring, service: str) -> str:
    rows = []
    for route in (wiring.failing, *wiring.others):
        for stop, following in zip_longest(route, route[1:]):
            if stop.handler.service == service:
                onward = f'"{following.topic}"' if following else "None"
                rows.append(f'    "{stop.topic}": ({stop.handler.name}, {onward}),\n')
    return f"# topic: (handler, next topic)\nROUTES = {{\n{''.join(sorted(rows))}}}\n"

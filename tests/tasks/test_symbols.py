import ast

from deliberation.tasks.catalog import built_in
from deliberation.tasks.code.fixes import changed, same_program
from deliberation.tasks.code.folder import load_folder
from deliberation.tasks.code.symbols import symbols

SOURCE = '''
"""A docstring is no statement."""

def outer():
    def inner(): ...

class Plain:
    """Nor here."""

    async def method(self): ...

    class Inner:
        size = 1

        @property
        def x(self): ...

        @x.setter
        def x(self, value): ...

class Failure(Exception):
    pass

try:
    from fast import speedy
except ImportError:
    def speedy(): ...
'''


def test_the_outline_has_each_function_method_and_scope_with_statements_once_in_order():
    assert [location.removeprefix("a.py::") for location in symbols("a.py", SOURCE)] == [
        "outer",
        "Plain.method",
        "Plain.Inner",
        "Plain.Inner.x",
        "Failure",
        "<module>",
        "speedy",
    ]


def test_reformatting_a_whole_project_changes_nothing():
    for folder in built_in().values():
        files = load_folder(folder).files
        reformatted = {name: ast.unparse(ast.parse(text)) for name, text in files.items()}
        assert reformatted != files
        assert changed(files, reformatted) == []
        assert all(same_program(name, files[name], reformatted[name]) for name in files)

"""`task new` on pairs of versions: each names what changed, and none of the code runs."""

import pytest

from deliberation.tasks.code.folder import load_folder

# A template, what the buggy and the fixed version have at each §, and the truth.
PAIRS = {
    "operator": ("def f(a, b):\n    return a § b", ["<"], ["<="], "f"),
    "one-liner": ("def e(): pass\ndef f(a): return §", ["a"], ["-a"], "f"),
    "default": ("def f(a=§):\n    return a", ["[]"], ["None"], "f"),
    "parameter order": ("def f(§):\n    return a - b", ["a, b"], ["b, a"], "f"),
    "int to float": ("def f():\n    return §", ["1"], ["1.0"], "f"),
    "one to true": ("def f():\n    return §", ["1"], ["True"], "f"),
    "indentation": ("def f(xs):\n    for x in xs:\n        g(x)\n§return x", [" " * 8], [" " * 4], "f"),
    "brackets that matter": ("def f(a):\n    return §", ["a + 1 * 2"], ["(a + 1) * 2"], "f"),
    "lost comma": ("def f():\n    return ['a'§ 'b']", [""], [","], "f"),
    "string in use": ('def f(db):\n    """Rows."""\n    db.run("""SELECT §""")', ["a"], ["b"], "f"),
    "f-string": ("def f(x):\n    return f'{x:§}'", [".1f"], [".2f"], "f"),
    "statement order": ("def f():\n    §\n    §", ["a()", "b()"], ["b()", "a()"], "f"),
    "await": ("async def f():\n    § g()", ["return"], ["return await"], "f"),
    "made async": ("§ f():\n    return 1", ["def"], ["async def"], "f"),
    "generator": ("def f(xs):\n    § xs", ["yield"], ["yield from"], "f"),
    "handler": (
        "def f():\n    try:\n        g()\n    except §:\n        pass",
        ["OSError"],
        ["KeyError"],
        "f",
    ),
    "match": ("def f(x):\n    match x:\n        case §:\n            return 1", ["[a]"], ["[a, *_]"], "f"),
    "method": ("class A:\n    def m(self): return §\n    def n(self): return 1", ["1"], ["2"], "A.m"),
    "namesakes": ("class A:\n    def m(s): return 1\nclass B:\n    def m(s): return §", ["1"], ["2"], "B.m"),
    "nested class": ("class A:\n    class B:\n        def m(self): return §", ["1"], ["2"], "A.B.m"),
    "static method": ("class A:\n    @§\n    def m(x): pass", ["classmethod"], ["staticmethod"], "A.m"),
    "setter": (
        "class A:\n    @property\n    def x(s): return 1\n    @x.setter\n    def x(s, v): s.y = §",
        ["1"],
        ["v"],
        "A.x",
    ),
    "overload": ("@overload\ndef f(x: int): ...\ndef f(x): return §", ["1"], ["x"], "f"),
    "nested function": ("def f():\n    def g():\n        return §\n    return g", ["1"], ["2"], "f"),
    "class in a function": ("def f():\n    class A:\n        def m(s): return §", ["1"], ["2"], "f"),
    "decorated body": ("@cache\ndef f():\n    return §", ["1"], ["2"], "f"),
    "decorator's argument": ("@retry(§)\ndef f():\n    return 1", ["1"], ["3"], "f"),
    "decorator removed": ("§def f():\n    return now()", ["@cache\n"], [""], "f"),
    "function under if": ("if WINDOWS:\n    def f(): return §\nelse:\n    def g(): pass", ["1"], ["2"], "f"),
    "condition over a function": ("if §:\n    def f(): pass", ["WINDOWS"], ["not WINDOWS"], "<module>"),
    "non-ASCII name": ("def größe():\n    return '§'", ["é"], ["è"], "größe"),
    "constant": ("LIMIT = §\ndef f(): return LIMIT", ["1"], ["2"], "<module>"),
    "constant set again": ("LIMIT = 1\n§def f(): return LIMIT", [""], ["LIMIT = 2\n"], "<module>"),
    "lambda": ("f = lambda x: §", ["x"], ["-x"], "<module>"),
    "main guard": ("if __name__ == '__main__':\n    main(§)", [""], ["argv"], "<module>"),
    "wrong import": ("from § import sqrt\ndef f(x): return sqrt(x)", ["math"], ["cmath"], "<module>"),
    "missing import": ("§def f(): return os.sep", [""], ["import os\n"], "<module>"),
    "class attribute": ("class A:\n    size = §\n    def m(s): pass", ["1"], ["2"], "A"),
    "base class": ("class A(§):\n    def m(s): pass", ["list"], ["deque"], "A"),
    "class decorator": ("@dataclass(§)\nclass A:\n    x: int", [""], ["frozen=True"], "A"),
    "missing method": (
        "class A(B):\n    def __eq__(s, o): pass\n§",
        [""],
        ["    def __hash__(s): pass"],
        "A",
    ),
    "override removed": ("class A(B):\n    def m(s): pass\n§", ["    def n(s): pass"], [""], "A.n"),
    "with a new import": ("§def f(x): return §", ["", "x"], ["import math\n", "math.ceil(x)"], "f"),
    "with an import swapped": ("from m import §\ndef f(x): return §(x)", ["floor"] * 2, ["ceil"] * 2, "f"),
    "with a new constant": ("§def f(): return §", ["", "1"], ["LIMIT = 2\n", "LIMIT"], "f"),
    "with a new helper": ("§def f(): return §", ["", "1"], ["def g(): return 2\n", "g()"], "f"),
    "amid comments": ("def e(): return 1§\ndef f(): return §", ["", "1"], ["  # checked", "2"], "f"),
    "amid docstrings": ("def e():\n    §\ndef f(): return §", ["pass", "1"], ['"""Nothing."""', "2"], "f"),
    "amid bare strings": (
        "X = 1\n§\ndef e():\n    g()\n    §\n    if X:\n        §\n        g()\ndef f(): return §",
        ["", "'old'", "", "1"],
        ["'About X.'", "'new'", "b'more'", "2"],
        "f",
    ),
    "amid formatting": (
        "def e(): return §\ndef f(): return §",
        ["[u'a',16]", "1"],
        ['[\n"a", 0x10,\n]', "2"],
        "f",
    ),
    "amid sorted imports": ("§\ndef f(): return §", ["import b, a", "1"], ["import a\nimport b", "2"], "f"),
    "amid moved functions": (
        "§\n§",
        ["def f(): a()", "def e(): pass"],
        ["def e(): pass", "def f(): b()"],
        "f",
    ),
    "two functions": ("def f(): §\ndef e(): pass\ndef g(): §", ["a()", "a()"], ["b()", "b()"], "f g"),
}


@pytest.mark.parametrize("as_folder", [False, True], ids=["file", "folder"])
@pytest.mark.parametrize(("template", "buggy", "fixed", "truth"), PAIRS.values(), ids=PAIRS)
def test_the_change_is_named_and_nothing_is_run(
    cli, write, tmp_path, template, buggy, fixed, truth, as_folder
):
    alarm = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    paths = []
    for side, parts in (("old", buggy), ("new", fixed)):
        source = template
        for part in parts:
            source = source.replace("§", part, 1)
        root = write(side, {"pkg/a.py": f"{alarm}{source}\n", "pkg/__init__.py": alarm, "setup.py": alarm})
        paths.append(root if as_folder else root / "pkg/a.py")
    result = cli("task", "new", "mine", "--buggy", paths[0], "--fixed", paths[1])
    assert result.status == 0, result
    file = "pkg/a.py" if as_folder else "a.py"
    assert load_folder(tmp_path / "mine").truth == tuple(f"{file}::{name}" for name in truth.split())
    assert not (tmp_path / "ran").exists()

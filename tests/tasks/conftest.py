from pathlib import Path

import pytest

TASK = {
    "task.toml": '''kind = "decoy"
domain = "shop"
report = """
Totals are too low.
It began on Monday.
"""
views = [["cart.py"], ["tax.py"], ["cart.py", "tax.py"]]
evidence = ["cart.py"]
truth = ["cart.py::Cart.total"]
decoys = ["tax.py::rate"]
''',
    "src/cart.py": "class Cart:\n    def total(self, prices):\n        return sum(prices[1:])\n",
    "src/tax.py": "def rate(country):\n    return 0\n",
    "fix/cart.py": "class Cart:\n    def total(self, prices):\n        return sum(prices)\n",
    "decoy_fixes/by-country/tax.py": "def rate(country):\n    return 20 if country == 'GB' else 0\n",
    "test_bug.py": (
        "from cart import Cart\nfrom tax import rate\n\n"
        "def test_total():\n    assert Cart().total([1, 2]) + rate('US') == 3\n"
    ),
}


@pytest.fixture
def write(tmp_path):
    """Writes files, given as text or bytes, into a folder under tmp_path. None leaves a file out."""

    def write(folder, files):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            if content is not None:
                path = Path(tmp_path, folder, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / folder

    return write


@pytest.fixture
def sample():
    """The files of a small, sound decoy task."""
    return dict(TASK)


@pytest.fixture
def task_folder(write):
    """Writes that task, with some of its files replaced and one piece of its task.toml edited."""

    def task_folder(files=None, edit=("", "")):
        assert edit[0] in TASK["task.toml"]
        return write("mine", TASK | {"task.toml": TASK["task.toml"].replace(*edit)} | (files or {}))

    return task_folder

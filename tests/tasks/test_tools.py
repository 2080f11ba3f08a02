"""What a seat's tools show, and what they never can."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deliberation.tasks.code.tools import LONGEST_RESULT, Look, Toolbox
from deliberation.tasks.task import Task

FEES = '''import math


class Bill:
    rate = 2

    @property
    def total(self):
        """Rounded UP."""
        return math.ceil(self.rate)


if math.pi:

    def spare():
        return 0
'''
LONG = "".join(f"def f{n}():\n    return {n}\n" for n in range(1000))
TOOLS = Toolbox({"shop/fees.py": FEES, "shop/long.py": LONG, "shopping/wide.py": f"x = '{'a' * 100_000}'\n"})


def use(tool, path="", **more):
    return TOOLS.use(Look(tool=tool, path=path, **more))


def test_a_file_lists_its_locations_and_a_folder_its_files():
    assert use("list", "shop/fees.py").body.splitlines() == [
        "shop/fees.py::<module>, line 1",
        "shop/fees.py::Bill, line 5",
        "shop/fees.py::Bill.total, line 7",
        "shop/fees.py::spare, line 15",
    ]
    for path in ("shop", "./shop/", "/shop", " shop\\"):
        assert use("LIST", path).body == "shop/fees.py\nshop/long.py"


def test_a_large_folder_is_listed_one_level_below_where_it_branches():
    files = {f"src/app/{package}/m{n}.py": "" for package in "ab" for n in range(40)} | {
        "src/app/main.py": ""
    }
    listing = Toolbox(files).use(Look(tool="list")).body
    assert listing == "src/app/a/ (40 files)\nsrc/app/b/ (40 files)\nsrc/app/main.py"


def test_a_search_is_for_plain_text_in_any_case_and_names_the_location():
    found = use("search", ".", text="rounded up")
    assert (found.body, found.read) == ('shop/fees.py::Bill.total, line 9: """Rounded UP."""', ())
    assert use("search", text="(a+)+$").summary.endswith("not found")
    assert "There are more" in use("search", text="return").body


def test_a_long_file_is_read_page_by_page_and_only_what_was_shown_counts_as_read():
    first = use("read", "shop/long.py")
    last = int(first.body.splitlines()[-1].split()[0])
    assert first.summary == f"read shop/long.py, lines 1 to {last} of 2000"
    assert first.read == tuple(f"shop/long.py::f{n}" for n in range((last + 1) // 2))
    assert use("read", "shop/long.py::f999") == use("read", "shop/long.py", line=1999)
    assert use("read", "shop/long.py", line=2001).summary.endswith("it has only 2,000 lines")


@given(
    st.sampled_from(["list", "search", "read"]),
    st.sampled_from([*TOOLS.files, "."]) | st.text("./\\:*\0é" + "shop"),
    st.sampled_from(["a", "a" * 200, "return"]) | st.text("a(\n é"),
    st.integers(),
)
def test_any_look_gives_a_result_of_bounded_size(tool, path, text, line):
    result = use(tool, path, text=text, line=line)
    assert len(result.summary + result.body) <= LONGEST_RESULT


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("fees.py::total", "shop/fees.py::Bill.total"),
        ("./shop/fees.py::Bill::total()", "shop/fees.py::Bill.total"),
        ("shop/fees.py::close", "shop/fees.py::close"),
        ("fees.py::open", "fees.py::open"),  # it could be either of two
        ("ees.py::total", "ees.py::total"),
    ],
)
def test_a_short_spelling_stands_for_a_location_only_if_it_can_mean_no_other(said, meant):
    symbols = ("Bill.total", "Bill.open", "Tab.open", "close", "Bill.close")
    outline = tuple(f"shop/fees.py::{symbol}" for symbol in symbols)
    labels = {"name": "", "kind": "standard", "domain": "", "report": "", "truth": (), "decoys": ()}
    task = Task(**labels, files={"shop/fees.py": ""}, outline=outline, views=())
    assert task.complete_location(said) == meant

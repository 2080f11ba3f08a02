import pytest

from deliberation.outcomes.patches import Proposal, team_patch
from deliberation.store.facts import StoredTurn
from deliberation.tasks.code.patch import Patch

A, B = "a.py::f", "b.py::g"


@pytest.mark.parametrize(
    ("seats", "chosen"),
    [  # each seat's location, its confidence, and the file that its patch changes
        ([(A, 1, "a.py"), (B, 0.1, "b.py"), (B, 0.9, None)], 1),
        ([(A, 0.1, "a.py"), (B, 1, None), (B, 1, None)], 0),
        ([(B, 1, "a.py"), (B, 0.1, "b.py")], 1),
        ([(A, 0.4, "a.py"), (B, 0.5, "b.py")], 1),
        ([(A, 0.5, "a.py"), (B, 0.5, "b.py")], 0),
        ([("none", 1, "a.py"), ("none", 1, "a.py"), (B, 0.1, "b.py")], 2),
        ([(None, None, "a.py"), (None, None, None), (B, 0.1, "b.py")], 2),
        ([(None, None, "a.py")], 0),
        ([(A, 1, None), (A, 1, None)], None),
    ],
)
@pytest.mark.parametrize("passing", [None, 0, 1, 2])
def test_a_teams_patch_follows_its_votes_whichever_patch_passes(seats, chosen, passing):
    proposed = [
        Proposal(
            StoredTurn(2, seat, 1, None, (), location, confidence, None, "", 0, 0),
            file and Patch(edits=()),
            (file,),
            None,
            None if passing is None else seat == passing,
        )
        for seat, (location, confidence, file) in enumerate(seats)
    ]
    assert team_patch(proposed) is (None if chosen is None else proposed[chosen])

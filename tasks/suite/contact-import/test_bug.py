from audience import Audience
from uploads import load, preview, summary


def test_everybody_in_the_file_is_added(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("Full name,E-mail\nAna,ana@example.com\nBen,ben@example.com\nCy,cy@example.com\n")
    audience = Audience()
    assert len(preview(path)) == 3
    assert summary(load(path, audience)) == "3 added, 0 updated, 0 skipped"
    assert [name for _, name in audience.page(1)] == ["Ana", "Ben", "Cy"]

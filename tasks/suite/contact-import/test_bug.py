from itertools import islice

from audience import Audience
from uploads import address_batches, load, preview, summary


def test_everybody_in_the_file_is_added(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("Full name,E-mail\n" + "".join(f"P{n},p{n}@example.com\n" for n in range(60)))
    audience = Audience()
    assert (len(preview(path)["shown"]), preview(path)["more"]) == (50, 10)
    assert [len(batch) for batch in islice(address_batches(path, 25), 5)] == [25, 25, 10]
    assert summary(load(path, audience)) == "60 added, 0 updated, 0 skipped"
    assert len(audience.page(1)) == 60

import pytest
from grants import Grants
from portal import Portal


def test_a_contractor_reads_only_the_folder_he_was_given():
    grants = Grants()
    grants.give("partner", "/clients/")
    grants.give("contractor", "/clients/acme/")
    documents = {f"clients/{name}/contract.txt": name for name in ("acme", "acme-labs", "birch")}
    portal = Portal(grants, documents)
    for path in documents:
        portal.open("partner", path)
    assert portal.open("contractor", "clients/acme/contract.txt")["text"] == "acme"
    for name in ("birch", "acme/../birch", "acme-labs"):
        with pytest.raises(PermissionError):
            portal.open("contractor", f"clients/{name}/contract.txt")
    assert list(portal.download("contractor", "clients/acme")) == ["clients/acme/contract.txt"]

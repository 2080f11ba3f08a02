from archive import Archive
from service import Service


def test_every_restart_keeps_the_last_changes(tmp_path):
    service = Service(Archive(tmp_path))
    for day in range(1, 8):
        service.scan("IN mug 10")
        service.checkpoint()
        service.scan("BIN mug 1")
        service.checkpoint()
        service = Service(Archive(tmp_path))
        assert service.stock.shelf["mug"] == 9 * day

from intranet import Intranet
from sessions import Sessions


def test_someone_who_keeps_working_stays_in_while_others_arrive():
    site = Intranet(Sessions(clock=lambda: 0, capacity=5), directory=lambda user, password: True)
    cookie = site.login("ana", "pw")[1].partition(";")[0]
    for number in range(12):
        site.login(f"colleague{number}", "pw")
        assert site.get("/news", cookie) == (200, "/news for ana")

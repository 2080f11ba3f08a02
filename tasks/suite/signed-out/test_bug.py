from intranet import Intranet
from sessions import Sessions


def test_someone_who_keeps_working_stays_in_while_others_arrive():
    site = Intranet(Sessions(clock=lambda: 0, licensed_seats=5), directory=lambda user, password: True)
    cookie = site.login("ana", "pw")[1].partition(";")[0]
    for number in range(12):
        site.login(f"colleague{number}", "pw")
        status, page = site.get(f"/news/{number}", cookie)
        assert status == 200
        assert page["online"] == ["ana", f"colleague{number}"]
    assert page["history"] == [f"/news/{number}" for number in (11, 10, 9, 8, 7)]


def test_giving_back_licences_ends_the_idlest_sessions():
    sessions = Sessions(clock=lambda: 0, licensed_seats=5)
    tokens = [sessions.begin(user) for user in ("ana", "ben", "cy", "di")]
    sessions.resume(tokens[0])
    sessions.relicense(2)
    assert [sessions.resume(token) for token in tokens] == ["ana", None, None, "di"]

from signup import Signup


def test_each_field_is_held_to_its_own_length():
    assert Signup().submit("name=Al&email=a%40b.uk&postcode=LS1+4AP") == {}
    person = "name=Maria+Jensen&email=maria%40example.com"
    assert Signup().submit(f"{person}&postcode=LS1+4AP") == {}
    assert Signup().submit(f"{person}&postcode=LS1+4AP+UK") == {"postcode": "Your postcode is too long."}

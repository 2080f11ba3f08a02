from basket import read_basket
from hints import hints
from leaflet import price_list
from quote import total


def test_totals_follow_the_printed_list():
    assert "bracket, 100 or more: £0.72 each" in price_list()
    assert "up to and including 2 kg: £4.95" in price_list()
    assert total(read_basket("137 x bracket")) == 137 * 72 + 895
    assert total(read_basket("50 x bracket")) == 50 * 85 + 495
    assert total(read_basket("100 x bracket")) == 100 * 72 + 895


def test_a_hint_that_is_followed_gets_its_price():
    assert hints(read_basket("90 x bracket")) == {"bracket": "Add 10 more and pay £0.72 each."}
    assert total(read_basket("90 x bracket\n10 x bracket")) == 100 * 72 + 895

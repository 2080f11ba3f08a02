from catalogue import describe, fits_gift_box, read_products
from checkout import delivery_price, dispatch

CATALOGUE = read_products(["sku,weight,size", "pillow,0.6,60x40x15", "anvil,8,20x10x10"])


def test_a_light_bulky_product_is_priced_by_its_size():
    assert describe([CATALOGUE["pillow"]]) == "60 x 40 x 15 cm, 0.6 kg"
    assert fits_gift_box([CATALOGUE["anvil"]])
    assert delivery_price(CATALOGUE, {"anvil": 1}) == 990
    assert delivery_price(CATALOGUE, {"pillow": 1}) == 990  # 36 litres count as 7.2 kg
    assert dispatch(CATALOGUE, {"pillow": 1}, "1000")[0]["mm"] == [600, 400, 150]

from carrier import booking, tariff
from packing import pack, split


def parcels(catalogue, basket):
    products = [catalogue[sku] for sku, count in basket.items() for _ in range(count)]
    return [pack(group) for group in split(products)]


def delivery_price(catalogue, basket):
    return sum(tariff(parcel) for parcel in parcels(catalogue, basket))


def dispatch(catalogue, basket, postcode):
    return [booking(parcel, postcode) for parcel in parcels(catalogue, basket)]

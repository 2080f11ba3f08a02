SYMBOLS = {"EUR": "€", "GBP": "£", "USD": "$"}


def amount(cents, currency):
    sign = "-" if cents < 0 else ""
    whole, part = divmod(abs(cents), 100)
    return f"{sign}{SYMBOLS[currency]}{whole}.{part:02d}"

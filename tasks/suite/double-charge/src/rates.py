from backoff import retry


def in_euros(cents, currency, fetch, sleep):
    if currency == "EUR":
        return cents
    return round(cents * retry(lambda: fetch(f"/rates/{currency}"), sleep)["EUR"])


def currencies(fetch, sleep):
    return sorted(retry(lambda: fetch("/currencies"), sleep))

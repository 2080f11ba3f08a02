from replies import Refused, Unavailable, post


def check_url(url):
    if not url.startswith("https://"):
        raise ValueError("the address must start with https://")
    return url


def sweep(subscriptions, transport):
    """Run each quarter, to delete the addresses of servers that are gone."""
    for urls in subscriptions.values():
        for url in sorted(urls):
            try:
                post(transport, url, {"type": "ping"})
            except Refused:
                continue
            except Unavailable:
                urls.remove(url)


def subscribe(subscriptions, transport, customer, url):
    try:
        post(transport, check_url(url), {"type": "ping"})
    except Refused as refusal:
        message = f"Saved, but your server answered {refusal}."
    except Unavailable:
        return "Not saved: we could not reach your server."
    else:
        message = "Saved."
    subscriptions.setdefault(customer, set()).add(url)
    return message

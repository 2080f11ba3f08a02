from replies import Refused, Unavailable, post


def check_url(url):
    if not url.startswith("https://"):
        raise ValueError("the address must start with https://")
    return url


def status_light(transport, url):
    try:
        post(transport, check_url(url), {"type": "ping"})
    except Refused:
        return "amber"
    except Unavailable:
        return "red"
    return "green"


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

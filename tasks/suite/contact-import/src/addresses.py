def plausible(address):
    local, _, host = address.strip().rpartition("@")
    return bool(local) and "." in host and " " not in local + host


def canonical(address):
    return address.strip().casefold()

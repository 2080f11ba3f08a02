def pauses(attempts, first=0.5, longest=8):
    return [min(first * 2**n, longest) for n in range(attempts - 1)]


def retry(call, sleep, attempts=4):
    """The result of the first attempt that gets an answer."""
    for pause in pauses(attempts):
        try:
            return call()
        except (TimeoutError, ConnectionError):
            sleep(pause)
    return call()

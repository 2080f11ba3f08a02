class Unavailable(Exception):
    """No answer, or any 5xx status."""


class Refused(Exception):
    """Any 4xx status. The server is up, and said no."""


class Throttled(Refused):
    """Status 429."""


def post(transport, url, body):
    try:
        status = transport(url, body)
    except Exception as error:
        raise Unavailable(str(error)) from error
    if status >= 500:
        raise Unavailable(status)
    if status >= 400:
        raise Throttled(status) if status == 429 else Refused(status)

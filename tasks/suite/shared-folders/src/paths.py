import posixpath


def canonical(path):
    """No leading, trailing or doubled slashes, and no dots."""
    return posixpath.normpath("/" + path.replace("\\", "/").lstrip("/")).lstrip("/")


def within(path, folder):
    return posixpath.commonprefix([path, folder]) == folder


def breadcrumbs(path):
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]

"""The errors that users meet. Each message is one line that names the cause and the way out."""


class DeliberationError(Exception):
    """Anything that this package raises on purpose."""


class InputError(DeliberationError, ValueError):
    """A setting, task or folder that cannot be used. Nothing was changed."""


class ModelError(DeliberationError):
    """A model that cannot be used, such as after a bad key. The calls answered so far are stored."""

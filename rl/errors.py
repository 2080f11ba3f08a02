"""The one error that this package raises on purpose."""


class RLError(ValueError):
    """A setting or folder that cannot be used. The message names the cause and the way out."""

"""The one error that this package raises on purpose."""


class TaskError(ValueError):
    """A task that cannot be used. The message names the cause and the way out."""

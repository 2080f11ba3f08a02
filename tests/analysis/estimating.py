from pathlib import Path

from deliberation.commands.estimating import estimates_of, read_experiments


def estimated(*experiments):
    """The internal estimates of some experiments or folders, which the words and figures read."""
    return estimates_of(read_experiments([Path(getattr(one, "folder", one)) for one in experiments]))

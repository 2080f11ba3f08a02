from pathlib import PurePosixPath
from typing import NamedTuple
from uuid import uuid4


class Photo(NamedTuple):
    listing: int
    path: str
    data: bytes


def accept(listing, filename, data):
    suffix = PurePosixPath(filename).suffix.lower()
    if suffix not in (".jpg", ".jpeg", ".png"):
        raise ValueError(f"{filename} is not a photo")
    if len(data) > 20_000_000:
        raise ValueError(f"{filename} is too large")
    return Photo(listing, f"incoming/{uuid4().hex}{suffix}", data)


async def receive(gallery, form):
    """The form has one cover photo for each listing."""
    await gallery.publish([accept(listing, name, data) for listing, (name, data) in form.items()])


async def sync(gallery, feed):
    """An agency's nightly list of what has changed."""
    for row in feed["sold"]:
        gallery.withdraw(row["id"])
    await gallery.publish([accept(row["id"], row["file"], row["data"]) for row in feed["new"]])

import asyncio
import copy

import pytest
from board import Board
from conduct import Conduct
from inbox import Inbox
from moderation import Moderation
from profiles import Profiles


class Database(dict):
    async def fetch(self, name):
        return copy.deepcopy(self.get(name))

    async def store(self, name, row):
        self[name] = copy.deepcopy(row)


async def post_before_and_after_a_suspension():
    profiles = Profiles(Database())
    board = Board(Conduct(profiles, banned_words=[]))
    await profiles.register("troll")
    await board.start("troll", "Tabs", "Tabs are better.")
    await Inbox(board.conduct).send("troll", "troll", "A reminder.")
    await Moderation(profiles).rule("mod", "troll", True, "flooding")
    with pytest.raises(PermissionError):
        await board.reply("troll", "Tabs", "Still here.")
    with pytest.raises(PermissionError):
        await board.start("troll", "Spaces", "Spaces are worse.")


def test_a_suspended_member_cannot_post():
    asyncio.run(post_before_and_after_a_suspension())

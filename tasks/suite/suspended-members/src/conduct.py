import re


class Conduct:
    def __init__(self, profiles, banned_words):
        self.profiles = profiles
        self.banned_words = set(banned_words)

    def is_civil(self, text):
        return self.banned_words.isdisjoint(re.findall(r"\w+", text.casefold()))

    async def in_good_standing(self, name):
        return not (await self.profiles.get(name))["suspended"]

    async def has_blocked(self, name, other):
        return other in (await self.profiles.get(name))["blocked"]

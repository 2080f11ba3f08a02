class Moderation:
    def __init__(self, profiles):
        self.profiles = profiles
        self.log = []

    async def rule(self, moderator, name, suspended, reason):
        """Suspend a member, or let them back in."""
        profile = await self.profiles.get(name)
        profile["suspended"] = suspended
        await self.profiles.save(profile)
        self.log.append((moderator, name, suspended, reason))

class Profiles:
    def __init__(self, database):
        self.database = database
        self.loaded = {}

    async def get(self, name):
        if name not in self.loaded:
            self.loaded.setdefault(name, await self.database.fetch(name))
        return self.loaded[name]

    async def save(self, profile):
        await self.database.store(profile["name"], dict(profile))

    async def register(self, name):
        if not name.isalnum() or await self.database.fetch(name):
            raise ValueError("choose another name")
        await self.database.store(name, {"name": name, "suspended": False, "blocked": []})

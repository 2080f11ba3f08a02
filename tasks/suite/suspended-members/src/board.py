class Board:
    def __init__(self, conduct):
        self.conduct = conduct
        self.threads = {}

    async def start(self, author, title, text):
        first = await self.entry(author, f"{title}\n{text}")
        if title in self.threads:
            raise ValueError("there is a thread with that title")
        self.threads[title] = [first]

    async def entry(self, author, text):
        if not (self.conduct.is_civil(text) and self.conduct.in_good_standing(author)):
            raise PermissionError("this cannot be posted")
        return author, text.strip()

    async def reply(self, author, title, text):
        thread = await self.visit(author, title)
        thread.append(await self.entry(author, text))

    async def visit(self, member, title):
        host, _ = self.threads[title][0]
        if await self.conduct.has_blocked(host, member):
            raise PermissionError("this thread is closed to you")
        return self.threads[title]

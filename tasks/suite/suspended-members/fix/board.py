class Board:
    def __init__(self, conduct):
        self.conduct = conduct
        self.threads = {}

    async def start(self, author, title, text):
        await self.admit(author, author, f"{title} {text}")
        if title in self.threads:
            raise ValueError("there is a thread with that title")
        self.threads[title] = [(author, text)]

    async def reply(self, author, title, text):
        host, _ = self.threads[title][0]
        await self.admit(author, host, text)
        self.threads[title].append((author, text))

    async def admit(self, author, host, text):
        if await self.conduct.has_blocked(host, author):
            raise PermissionError("this thread is closed to you")
        if not (self.conduct.is_civil(text) and await self.conduct.in_good_standing(author)):
            raise PermissionError("this cannot be posted")

from collections import defaultdict


class Inbox:
    def __init__(self, conduct):
        self.conduct = conduct
        self.messages = defaultdict(list)

    async def send(self, sender, recipient, text):
        if not await self.conduct.in_good_standing(sender):
            raise PermissionError("this cannot be sent")
        if not await self.conduct.has_blocked(recipient, sender):
            self.messages[recipient].append((sender, text))

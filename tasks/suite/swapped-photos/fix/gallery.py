from fanout import spread


class Gallery:
    def __init__(self, resizer, bucket):
        self.resizer = resizer
        self.bucket = bucket
        self.covers = {}

    async def publish(self, photos):
        async def paired(photo):
            return photo, await self.resizer.shrink(photo)

        async for photo, data in spread(paired, photos):
            self.covers[photo.listing] = self.bucket.put("covers", photo.path, data)

    def withdraw(self, listing):
        self.covers.pop(listing, None)

    def cards(self, listings):
        return [{"listing": listing, "picture": self.covers.get(listing)} for listing in listings]

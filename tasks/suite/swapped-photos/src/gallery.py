from fanout import spread


class Gallery:
    def __init__(self, resizer, bucket):
        self.resizer = resizer
        self.bucket = bucket
        self.covers = {}

    async def publish(self, photos):
        small = [data async for data in spread(self.resizer.shrink, photos)]
        for photo, data in zip(photos, small, strict=True):
            self.covers[photo.listing] = self.bucket.put("covers", photo.path, data)

    def withdraw(self, listing):
        self.covers.pop(listing, None)

    def cards(self, listings):
        return [{"listing": listing, "picture": self.covers.get(listing)} for listing in listings]

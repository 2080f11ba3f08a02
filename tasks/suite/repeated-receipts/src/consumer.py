class Consumer:
    def __init__(self, topic, bookmarks, handle):
        self.topic = topic
        self.bookmarks = bookmarks
        self.handle = handle

    def poll(self):
        for partition in self.topic.partitions():
            for message in self.topic.fetch(partition, self.bookmarks.position(partition)):
                self.handle(message)
                self.bookmarks.advance(partition)

    def run(self, keep_going):
        """`keep_going` turns false when the process is asked to stop."""
        try:
            while keep_going():
                self.poll()
        finally:
            self.bookmarks.save()

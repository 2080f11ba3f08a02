def waiting(topic, bookmarks):
    return sum(topic.end(partition) - bookmarks.position(partition) for partition in topic.partitions())


def dashboard(topic, bookmarks):
    count = waiting(topic, bookmarks)
    return {"waiting": count, "light": "green" if count < 100 else "red"}

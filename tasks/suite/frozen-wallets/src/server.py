import asyncio

ACTIONS = ("transfer", "split_bill", "overview", "watch")


class Server:
    def __init__(self, api):
        self.api = api
        self.active = {}

    def on_request(self, socket, action, arguments):
        if action not in ACTIONS:
            raise LookupError(f"no such action: {action}")
        task = asyncio.create_task(getattr(self.api, action)(**arguments))
        self.active[socket] = task
        task.add_done_callback(lambda _: self.active.pop(socket, None))
        return task

    def on_close(self, socket):
        if task := self.active.get(socket):
            task.cancel()

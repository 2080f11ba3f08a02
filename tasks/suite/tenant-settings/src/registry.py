from layers import check, lookup, overlay


class Registry:
    """Each tenant's settings, worked out on first use."""

    def __init__(self, defaults):
        self.defaults = defaults
        self.changes = {}
        self.resolved = {}

    def configure(self, tenant, changes):
        check(self.defaults, changes)
        self.changes[tenant] = {**self.changes.get(tenant, {}), **changes}
        self.resolved.pop(tenant, None)

    def get(self, tenant, path):
        if tenant not in self.resolved:
            self.resolved[tenant] = overlay(self.defaults, self.changes.get(tenant, {}))
        return lookup(self.resolved[tenant], path)

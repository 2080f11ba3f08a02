from layers import check, lookup, overlay

SHOWN = ("mail.sender.name", "mail.sender.address", "mail.footer")


def preview(registry, tenant, draft):
    check(registry.defaults, draft)
    settings = overlay(registry.defaults, registry.changes.get(tenant, {}) | draft)
    return {path: lookup(settings, path) for path in SHOWN}

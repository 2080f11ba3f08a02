def money(cents):
    return f"{cents // 100}.{cents % 100:02d}"


def body(order):
    lines = [f"{name}: {money(cents)}" for name, cents in order["items"]]
    total = sum(cents for _, cents in order["items"])
    return "\n".join([*lines, f"Total: {money(total)}"])


def sender(mail):
    def handle(order):
        mail(order["email"], f"Your receipt for order {order['number']}", body(order))

    return handle

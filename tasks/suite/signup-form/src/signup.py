from cleaning import read_form
from fields import SIGNUP, as_html
from rules import compile_rules, complaints


class Signup:
    def __init__(self):
        self.rules = compile_rules(SIGNUP)
        self.accounts = {}

    def page(self):
        return f"<form method=post>{''.join(map(as_html, SIGNUP))}</form>"

    def submit(self, body):
        """What to tell the visitor: nothing, if the account was made."""
        if len(body) > 10_000:
            return {"form": "What you sent is too long."}
        values = read_form(body, SIGNUP)
        if found := complaints(self.rules, values):
            return found
        key = values["email"].casefold()
        if key in self.accounts:
            return {"email": "That address has an account."}
        self.accounts[key] = values
        return {}

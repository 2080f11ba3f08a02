import hashlib
import secrets


def new_token():
    return secrets.token_urlsafe(24)


def digest(token):
    """What is stored in place of a token."""
    return hashlib.sha256(token.encode()).hexdigest()

"""Keeps a database URL's password out of messages."""

import re
from urllib.parse import unquote

# A password may itself hold @, / or :, so the first pattern runs to the last @.
_PASSWORDS = (
    r"(?s)(://[^:/]*:)(.*)(?=@)",
    r"(?i)([?&;][\w.-]*(?:password|passwd|pwd|secret|token|key)[\w.-]*=)([^&]*)",
)


def hide_password(text: str) -> str:
    """
    >>> hide_password("postgresql://reader:p@ss@localhost/shop?sslpassword=abc")
    'postgresql://reader:***@localhost/shop?sslpassword=***'
    """
    for pattern in reversed(_PASSWORDS) if "://" in text else ():
        text = re.sub(pattern, r"\1***", text)
    return text


def without_secrets(message: str, url: str) -> str:
    """A driver that misparses a URL may quote any piece of the password as a host or a port."""
    secrets = [match[2] for pattern in _PASSWORDS for match in re.finditer(pattern, url)]
    pieces = {piece for secret in secrets for piece in re.split(r"[@/:?#\[\]]", secret)}
    pieces |= set(map(unquote, pieces))
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", message, flags=re.I)
    return message

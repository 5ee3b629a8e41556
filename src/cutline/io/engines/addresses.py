"""Addresses such as postgresql://host/db and s3://bucket/key, and the secrets in them."""

import re
from urllib.parse import quote, unquote

ADDRESS = re.compile(r"[a-z][\w+.-]+://", re.IGNORECASE)
# People leave @ and / in a password as they are, so it runs to the last @.
PASSWORD = re.compile(r"(?<=://)([^:/]*):(.*)@(?=[^@]*$)", re.DOTALL)
SECRET_OPTION = re.compile(r"(?<=[?&;])[^=&;?]*(?:pass|pwd|secret|token|key|sig)[^=&;]*=([^&]*)&?", re.IGNORECASE)
HIDDEN = "***"


def is_address(data: object) -> bool:
    return isinstance(data, str) and ADDRESS.match(data) is not None


def without_password(text: str) -> str:
    """An address that still works where the password is in the environment. Other text is left as it is."""
    if not ADDRESS.search(text):
        return text
    text = PASSWORD.sub(r"\1@", SECRET_OPTION.sub("", text))
    return text.rstrip("?&")


def with_escaped_password(address: str) -> str:
    """So that no part of it can be taken for a host, and be sent there."""
    options = SECRET_OPTION.search(address)
    start, rest = (address, "") if options is None else (address[: options.start()], address[options.start() :])
    return PASSWORD.sub(lambda found: f"{found[1]}:{quote(unquote(found[2]), safe='')}@", start) + rest


def scrubbed(message: str, address: str) -> str:
    """What a driver said, which may quote the address."""
    secrets = SECRET_OPTION.findall(address) + [found[2] for found in PASSWORD.finditer(SECRET_OPTION.sub("", address))]
    forms = {
        form for secret in secrets if secret for form in (secret, unquote(secret), quote(unquote(secret), safe=""))
    }
    for form in sorted(forms, key=len, reverse=True):
        message = message.replace(form, HIDDEN)
    return message

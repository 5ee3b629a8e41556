"""Addresses such as postgresql://host/db and s3://bucket/key, and the secrets in them."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

ADDRESS = re.compile(r"[a-z][\w+.-]+://", re.IGNORECASE)
# People leave @ / and ? in a password as they are, so it runs to the last @, unless host:port/db?option= came first.
PASSWORD = re.compile(r"(.*?://[^:/]*):(?!\d+(?:/[^/?@]*)?\?\w+=)(.*)(@.*)", re.DOTALL)
SECRET_OPTION = re.compile(r"(?<=[?&;])[^=&;?]*(?:pass|pwd|secret|token|sig)[^=&;]*=([^&]*)&?", re.IGNORECASE)
HIDDEN = "***"


def is_address(data: object) -> bool:
    return isinstance(data, str) and ADDRESS.match(data) is not None


def _split(address: str) -> tuple[str, str, str]:
    """What comes before the password, the password, and the rest."""
    options = re.search(r"@[\w.:,\[\]-]*(/[^/?@]*)?\?\w+=", address)  # which may hold an @ of their own
    end = len(address) if options is None else options.end()
    found = PASSWORD.fullmatch(address, 0, end)
    return (address, "", "") if found is None else (found[1], found[2], found[3] + address[end:])


def without_password(text: str) -> str:
    """An address that still works where the password is in the environment. Other text is left as it is."""
    if not ADDRESS.search(text):
        return text
    start, _, rest = _split(text)
    return SECRET_OPTION.sub("", start + rest).rstrip("?&")


def with_escaped_password(address: str) -> str:
    """So that no part of it can be taken for a host, and be sent there."""
    start, password, rest = _split(address)
    return f"{start}:{quote(unquote(password), safe='')}{rest}" if rest else address


def hidden_in(message: str, words: Iterable[str]) -> str:
    """A message that may repeat any of a command's words, in full or cut short."""
    for word in (word for word in words if without_password(word) != word):
        message = message.replace(word, without_password(word))
        for secret in filter(None, (_split(word)[1], *SECRET_OPTION.findall(word))):
            starts = "|".join(re.escape(secret[:size]) + "(?=…)" for size in range(1, len(secret)))
            message = re.sub(rf"(?<=[:=])(?:{re.escape(secret)}(?!\w)|{starts or '(?!)'})", HIDDEN, message)
    return message


def scrubbed(message: str, address: str) -> str:
    """What a driver said, which may quote the address."""
    secrets = [secret for secret in (_split(address)[1], *SECRET_OPTION.findall(address)) if secret]
    forms = {form for secret in secrets for form in (secret, unquote(secret), quote(unquote(secret), safe=""))}
    for form in sorted(forms, key=len, reverse=True):
        message = message.replace(form, HIDDEN)
    return message

"""The HTML document around the page's bundle, for the server, the report and the static site."""

import base64
import hashlib
from functools import cache
from html import escape
from importlib.resources import files

from cutline.errors import InputError

ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"
    "%3Cpath d='M4 8l7-7 5 7z' fill='%236444cf'/%3E%3Cpath d='M0 8l5 7 7-7z' fill='%2317708c'/%3E"
    "%3Cpath d='M7 0h2v16H7z' fill='%23d91f36'/%3E%3C/svg%3E"
)


@cache
def bundle() -> str:
    """The page as one ES module, styles included."""
    try:
        return files("cutline").joinpath("static/cutline.js").read_text("utf-8")
    except FileNotFoundError:
        raise InputError(
            "page_not_built", "The page was not built. Install cutline again, or run 'npm run build' in web/."
        ) from None


def document(title: str, fallback: str, recorded: str | None = None) -> str:
    """A whole page. With `recorded`, the JSON of every view it will ask for, it needs no server."""
    connections = "'self'" if recorded is None else "'none'"
    return _document(title, fallback, "page", bundle(), recorded, f"; connect-src {connections}")


def site_document(script: str, manifest: str) -> str:
    """The static site's page. Its worker is made from a blob, and so is held to the same policy."""
    allowed = " 'wasm-unsafe-eval'; worker-src blob:; connect-src 'self'"
    return _document("cutline", "cutline's simulator needs JavaScript.", "site", script, manifest, allowed)


def _document(title: str, fallback: str, root: str, script: str, recorded: str | None, allowed: str) -> str:
    """`allowed` ends the security policy, from after the script's hash."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
        f"script-src 'sha256-{digest}'{allowed}"
    )
    data = ""
    if recorded is not None:
        # "<" occurs only inside JSON strings, where the escape keeps a user's "</script>" from ending the element.
        data = '<script type="application/json" id="cutline-recorded">{}</script>'
        data = data.format(recorded.replace("<", "\\u003c"))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(title)}</title>
<link rel="icon" href="{ICON}">
</head>
<body>
<noscript><pre style="white-space: pre-wrap">{escape(fallback)}</pre></noscript>
<div id="cutline-{root}"></div>
{data}
<script type="module">{script}</script>
</body>
</html>
"""

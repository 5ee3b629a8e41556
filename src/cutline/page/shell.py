"""The HTML document around the page's bundle, for the server and for the report."""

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
    digest = base64.b64encode(hashlib.sha256(bundle().encode()).digest()).decode()
    connections = "'self'" if recorded is None else "'none'"
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data:; "
        f"connect-src {connections}; base-uri 'none'; form-action 'none'"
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
<div id="cutline-page"></div>
{data}
<script type="module">{bundle()}</script>
</body>
</html>
"""

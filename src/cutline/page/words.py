"""Python's messages, in the page's terms."""

import re

CONTROLS = {
    "prevalence": "Base rate in production",
    "volume": "Cases a day",
    "positive": "Positive class",
    "negative": "Negative class",
    "missing": "Marker for missing",
    "label": "Label column",
    "score": "Score column",
    "by": "Group by",
    "where": "Add a constraint",
    "every_group": "In every group",
    "memory_limit": "--memory-limit",
    "scheduler": "--scheduler",
}
NO_COLUMNS = "there is no `data`. Give an array instead."


def respell(message: str) -> str:
    """A message names an option by its keyword in backticks; the page has a control for it."""

    def control(keyword: re.Match[str]) -> str:
        return f"“{CONTROLS.get(keyword[1]) or keyword[1].replace('_', ' ').capitalize()}”"

    message = message.replace(NO_COLUMNS, "these scores came without other columns. Type a number.")
    return re.sub(r"`([a-z_]+)`(?: class\b)?", control, message)

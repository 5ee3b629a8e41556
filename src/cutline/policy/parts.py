"""A decision with several cuts. The file holds what they share once, and under "parts" what is each one's own."""

from collections.abc import Mapping
from typing import Any

import msgspec

from cutline.policy.record import VERSION, damaged, migrated
from cutline.policy.rules import BandRule, EachRule

Content = dict[str, Any]


def joined(rule: BandRule | EachRule, parts: Mapping[str, Content], summary: Content) -> Content:
    """`parts` has the content that each cut would have as a decision by itself."""
    first, *others = parts.values()
    shared = {key: value for key, value in first.items() if all(other[key] == value for other in others)}
    own = {name: {k: v for k, v in part.items() if k not in (*shared, "rule")} for name, part in parts.items()}
    return shared | {"rule": msgspec.to_builtins(rule), "summary": summary, "parts": own}


def has_parts(content: Any) -> bool:
    return isinstance(content, dict) and content.get("version") == VERSION and "parts" in content


def parted(content: Content, path: str) -> tuple[BandRule | EachRule, dict[str, Content]]:
    """The rule, and each cut as a decision by itself."""
    try:
        rule = msgspec.convert(content["rule"], BandRule | EachRule)
        shared = {key: value for key, value in content.items() if key not in ("summary", "parts")}
        parts = {
            name: shared | content["parts"][name] | {"rule": msgspec.to_builtins(c)} for name, c in rule.cuts.items()
        }
    except (KeyError, TypeError, OverflowError, msgspec.ValidationError) as error:
        raise damaged(path, error) from error
    return rule, {name: migrated(part, path) for name, part in parts.items()}

"""A band, or a threshold for each part, as a decision."""

import hashlib
import json

from cutline.plain import to_json
from cutline.policy.decision import Decision
from cutline.policy.parts import joined
from cutline.results.model import Model
from cutline.results.recording import recorded
from cutline.results.rules.band import Band
from cutline.results.rules.each import Each


def record_rule(rule: Band | Each) -> Decision:
    if isinstance(rule, Band):
        parts = {name: recorded(side) for name, side in rule.sides.items()}
        for name, part in parts.items():
            part["choice"]["guarantee"] = getattr(rule.choice, name).guarantee
        summary = {name: value for name, value in rule.to_dict().items() if name not in parts}
    else:
        parts = {str(name): recorded(point, rule.metric_names) for name, point in rule.points.items()}
        summary = rule.to_dict()
    return Decision(json.loads(to_json(joined(rule.policy, parts, summary))))


def fingerprint_of(rule: Band | Each) -> str:
    if isinstance(rule, Band):
        return rule.model.fingerprint
    each = sorted((str(name), model.fingerprint) for name, model in rule.models.items())
    return hashlib.sha256(json.dumps(each).encode()).hexdigest()[: len(each[0][1])]


def first_model(rule: Band | Each) -> Model:
    """The model of all rows or, with several labels, that of the first."""
    if isinstance(rule, Band):
        return rule.model
    first = next(iter(rule.models.values()))
    return first.whole or first if rule.key == "group" else first

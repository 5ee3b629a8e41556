"""A message in each interface's terms. Python has them as they are written, with options as keywords."""

from cutline.data.schema import OPTIONS
from cutline.errors import Infeasible, InputError, spelled

CONTROLS = {name: each.title for name, each in OPTIONS.items()} | {
    "where": "Add a constraint",
    "every_group": "In every group",
    "cost_fp": "Cost of a false alarm",
    "cost_fn": "Cost of a miss",
    "cost_tp": "Cost of a catch",
}
# Where the page has another remedy than Python.
ON_THE_PAGE = {"cost_without_data": "“{column}” names a column, but these scores came without others. Type a number."}


def as_flags(sentence: str) -> str:
    return spelled(sentence, lambda name: "FILE" if name == "data" else f"--{name.replace('_', '-')}")


def as_controls(sentence: str) -> str:
    return spelled(sentence, lambda name: f"“{CONTROLS.get(name) or name.replace('_', ' ').capitalize()}”")


def for_the_page(error: Exception) -> str:
    if isinstance(error, InputError) and error.code in ON_THE_PAGE:
        return ON_THE_PAGE[error.code].format(**error.fields)
    if isinstance(error, InputError | Infeasible):
        return as_controls(error.message)
    return f"cutline could not answer, which is a fault of its own ({type(error).__name__}: {error})."

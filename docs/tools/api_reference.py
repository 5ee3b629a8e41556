"""api.md, from the docstrings of the public names."""

import inspect
import re

import cutline
import cutline.sklearn

HEAD = """# Python reference

`make docs` writes this page from the docstrings. The types are in the source, for editors and type checkers.
"""
FIRST = ["evaluate", "Evaluation", "OperatingPoint", "Cost", "load", "Decision", "check", "Check"]
# What other layers use of a public class.
INNER = {
    "Cost": "measures columns all_measures figure total savings caught gauge",
    "Decision": "policy record",
    "GroupMatrices": "can_prove bounds population scored summed spread mass",
    "Notice": "led_by",
    "Origin": "nested paths predicted_classes period awaited arrays",
}


def public():
    names = sorted({*cutline.__all__} - {"__version__", *FIRST}, key=lambda name: (name[0].isupper(), name))
    found = {name: getattr(cutline, name) for name in FIRST + names}
    return found | {f"sklearn.{name}": getattr(cutline.sklearn, name) for name in ("ThresholdClassifier", "scorer")}


def page():
    index = ", ".join(f"[{name}](#{_anchor(name, thing)})" for name, thing in public().items())
    return "\n".join([HEAD, f"{index}\n", *(_entry(name, thing) for name, thing in public().items())])


def _anchor(name, thing):
    return ("class-" * inspect.isclass(thing) + name).lower().replace(".", "")


def _entry(name, thing):
    is_class = inspect.isclass(thing)
    parts = [f"## {'class ' * is_class}{name}"]
    if not is_class or name in ("Cost", "sklearn.ThresholdClassifier"):  # the other classes are results
        parts.append(f"```py\ncutline.{name}{_signature(thing)}\n```")
    parts.append(_markdown(thing.__doc__))
    if is_class:
        members = {**dict(_fields(thing)), **dict(_members(thing))}
        members = {
            key: text for key, text in members.items() if key.partition("(")[0] not in INNER.get(name, "").split()
        }
        parts.append("\n".join(_item(key, text) for key, text in members.items() if text))
        if plain := [f"`{key}`" for key, text in members.items() if not text]:
            parts.append(f"{'Also' if parts[-1] else 'It has'} {', '.join(plain)}.")
    return "\n\n".join(filter(None, parts)) + "\n"


def _item(name, text):
    return re.sub(r"\n(?=.)", "\n  ", f"- **`{name}`** {text}")


def _fields(kind):
    """Each attribute that is declared or set, with the comment on its line."""
    source = inspect.getsource(kind)
    declared = getattr(kind, "_fields", None) or getattr(kind, "__dataclass_fields__", ())
    assigned = re.findall(r"self\.([a-z]\w*)(?=[^(\n]*? = )", source.partition("def __init__")[2].partition("def ")[0])
    for name in [*declared, *assigned]:
        if not name.startswith("_") and not re.search(rf"{name}: InitVar", source):
            comment = re.search(rf"^ +(?:self\.)?{name}\b.*  # (.)(.*)", source, re.MULTILINE)
            yield name, f"{comment[1].upper()}{comment[2]}." if comment else ""


def _members(kind):
    """Each method and property that cutline defines. One whose name says it all has no docstring."""
    members = {}
    for owner in (each for each in kind.__mro__ if each.__module__.startswith("cutline")):
        members |= {name: member for name, member in vars(owner).items() if name not in members}
    for name, member in members.items():
        if name.startswith("_") or name in dict(_fields(kind)) or isinstance(member, classmethod | staticmethod):
            continue
        if hasattr(member, "__get__") and not type(member).__module__.startswith("sklearn"):
            call = _signature(member) if inspect.isfunction(member) else ""
            yield name + call, _markdown(member.__doc__ or "")


def _signature(function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def _markdown(docstring):
    paragraphs = []
    for paragraph in inspect.cleandoc(docstring).split("\n\n"):
        if paragraph.startswith(">>>"):
            paragraph = f"```py\n{paragraph}\n```"  # pytest runs these where they stand
        elif re.match(r"(Args|Attributes):\n", paragraph):
            paragraph = re.sub(r"^ +(\w[\w, ]*):", r"- `\1`:", paragraph.partition("\n")[2], flags=re.MULTILINE)
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)

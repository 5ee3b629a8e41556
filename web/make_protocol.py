"""Write src/protocol.ts from the types in cutline.page.protocol."""

import json
import textwrap
from pathlib import Path

from msgspec import inspect as kinds

from cutline.page import protocol

TARGET = Path(__file__).parent / "src" / "protocol.ts"
ALIASES = ("Maybe", "Cell", "AxisKind")
PLAIN = {
    kinds.StrType: "string",
    kinds.IntType: "number",
    kinds.FloatType: "number",
    kinds.BoolType: "boolean",
    kinds.NoneType: "null",
}


def spelled(kind, declared):
    """A type in TypeScript. Any interface that it needs is added to `declared`."""
    match kind:
        case kinds.UnionType():
            return " | ".join(spelled(each, declared) for each in kind.types)
        case kinds.LiteralType():
            return " | ".join(map(json.dumps, kind.values))
        case kinds.ListType() | kinds.VarTupleType() | kinds.CollectionType():
            item = spelled(kind.item_type, declared)
            return f"({item})[]" if " | " in item else f"{item}[]"
        case kinds.TupleType():
            return f"[{', '.join(spelled(each, declared) for each in kind.item_types)}]"
        case kinds.DictType():
            return f"Record<{spelled(kind.key_type, declared)}, {spelled(kind.value_type, declared)}>"
        case kinds.StructType() | kinds.TypedDictType():
            declared[kind.cls.__name__] = interface(kind, declared)
            return kind.cls.__name__
    return PLAIN[type(kind)]


def interface(kind, declared):
    is_struct = isinstance(kind, kinds.StructType)
    lines = [f'{kind.tag_field}: "{kind.tag}";'] if is_struct and kind.tag else []
    lines += [f"{f.name}{'' if is_struct or f.required else '?'}: {spelled(f.type, declared)};" for f in kind.fields]
    comment = f"/** {kind.cls.__doc__} */\n" if kind.cls.__doc__ else ""
    return f"{comment}export interface {kind.cls.__name__} {{\n{textwrap.indent(chr(10).join(lines), '  ')}\n}}"


def source():
    declared = {}
    spelled(kinds.type_info(protocol.Views), declared)
    aliases = [f"export type {name} = {spelled(kinds.type_info(getattr(protocol, name)), {})};" for name in ALIASES]
    heading = "// Written by make_protocol.py from cutline.page.protocol, which is the place to change it."
    return "\n\n".join([heading, "\n".join(aliases), *declared.values()]) + "\n"


if __name__ == "__main__":
    TARGET.write_text(source(), "utf-8")

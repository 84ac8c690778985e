"""Writes the TypeScript view of the runtime's public headers.

    generate.py CLANG [FLAG...] > native.ts

Clang gives every offset, constant and prototype for the WebAssembly target, so none is mirrored by
hand. A struct becomes a class whose properties read and write the module's memory, under C's names.
"""

import json
import re
import subprocess
import sys
from typing import Any, Iterator

HEADERS = '#include "scenepack_download.h"\n#include "runtime/gl/s3tc.h"\n'

# The typed array through which a Heap reads each scalar, and the logarithm of its size.
SCALARS = {"float": ("f32", 2), "double": ("f64", 3), "uint32_t": ("u32", 2), "size_t": ("u32", 2),
           "int32_t": ("i32", 2), "int16_t": ("i16", 1), "uint16_t": ("u16", 1), "uint8_t": ("u8", 0),
           "char": ("u8", 0), "_Bool": ("u8", 0)}


def clang(command: list[str], *flags: str) -> str:
    return subprocess.run([*command, *flags, "-x", "c", "-"], input=HEADERS, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


def accessor(kind: str, name: str, offset: int) -> str:
    """One field. An array of scalars is a view of the memory, and so is a struct."""
    at = f"this.at + {offset}"
    base = re.sub(r"^(struct|const) |\[.*", "", kind)
    length = 1
    for extent in re.findall(r"\[(\d+)\]", kind):
        length *= int(extent)
    if "*" in kind:
        base = "uint32_t"
    if base == "uint64_t":
        return (f"get {name}(): number {{ return Number(this.heap.u64[({at}) >> 3]); }}\n"
                f"  set {name}(value: number) {{ this.heap.u64[({at}) >> 3] = BigInt(value); }}")
    if base in SCALARS:
        array, shift = SCALARS[base]
        index = f"({at}) >> {shift}"
        if "[" in kind:
            return f"get {name}() {{ return this.heap.{array}.subarray({index}, ({index}) + {length}); }}"
        return (f"get {name}(): number {{ return this.heap.{array}[{index}]; }}\n"
                f"  set {name}(value: number) {{ this.heap.{array}[{index}] = value; }}")
    if "[" in kind:
        return f"{name}(index: number) {{ return new {base}(this.heap, {at} + index * {base}.SIZE); }}"
    if base == "sp_vec3":
        return (f"get {name}(): Vec3 {{ return this.heap.readVector({at}); }}\n"
                f"  set {name}(value: VectorLike) {{ this.heap.writeVector({at}, value); }}")
    return f"get {name}() {{ return new {base}(this.heap, {at}); }}"


def structs(layouts: str) -> Iterator[str]:
    for name, body, size in re.findall(r"\| struct (sp_\w+)\n(.*?)\[sizeof=(\d+)", layouts, re.S):
        fields = [(kind, field, int(offset))
                  for offset, kind, field in re.findall(r"^ *(\d+) \|   (\S.*) (\w+)$", body, re.M)
                  if not field.startswith(("reserved", "private_"))]
        offsets = ", ".join(f"{field}: {offset}" for _, field, offset in fields)
        yield f"export class {name} extends Struct {{\n  static readonly SIZE = {size};"
        yield f"  static readonly OFFSETS = {{ {offsets} }};"
        yield from (f"  {accessor(*field)}" for field in fields)
        yield "}"


def constants(macros: str, declarations: list[Any]) -> Iterator[str]:
    for name, value in re.findall(r"^#define (SP_\w+) (0x[0-9A-F]+|\d+)u?$", macros, re.M):
        yield f"export const {name} = {value};"
    for enum in (node for node in declarations if node["kind"] == "EnumDecl"):
        for member in enum["inner"]:
            if member.get("name", "").startswith("SP_"):
                yield f"export const {member['name']} = {member['inner'][0]['value']};"


def functions(declarations: list[Any], struct_names: set[str]) -> Iterator[str]:
    """A struct is passed by its address, and returned through a first argument."""
    yield "export interface Functions {"
    for node in declarations:
        if node["kind"] != "FunctionDecl" or not node["name"].startswith("sp_"):
            continue
        result = node["type"]["qualType"].split("(")[0].strip()
        parameters = ["result: number"] if result in struct_names else []
        parameters += [f"{child['name']}: {'bigint' if child['type']['qualType'] == 'uint64_t' else 'number'}"
                       for child in node.get("inner", []) if child["kind"] == "ParmVarDecl"]
        returned = "void" if result == "void" or result in struct_names else "number"
        yield f"  {node['name']}: ({', '.join(parameters)}) => {returned};"
    yield "}"


def main() -> None:
    command = sys.argv[1:]
    layouts = clang(command, "-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete")
    declarations = json.loads(clang(command, "-fsyntax-only", "-Xclang", "-ast-dump=json"))["inner"]
    print("// Made by generate.py from the runtime's headers.")
    print("import { Struct } from './struct.js';")
    print("import type { Vec3, VectorLike } from './types.js';")
    print(*constants(clang(command, "-E", "-dM"), declarations), sep="\n")
    print(*structs(layouts), sep="\n")
    print(*functions(declarations, set(re.findall(r"\| struct (sp_\w+)\n", layouts))), sep="\n")


if __name__ == "__main__":
    main()

"""Prints C files as one, with the project's own includes pasted in.

A header is pasted where it is first included; a .inc file, which is a template, every time.
Run it from the project's root.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s+"([^"]+)"')
FEATURE_MACRO = re.compile(r"#define (_[A-Z_]+_SOURCE|_FILE_OFFSET_BITS)\b")


def find(name: str, including: Path) -> Path:
    for folder in including.parent, Path("."), Path("runtime/include"):
        if (folder / name).is_file():
            return (folder / name).resolve()
    sys.exit(f"{including}: cannot find {name}")


def expand(path: Path, kept: list[str], pasted: set[Path]) -> Iterator[str]:
    for line in path.read_text(encoding="utf-8").splitlines():
        include = INCLUDE.match(line)
        if not include:
            yield line
        elif include[1] not in kept:
            included = find(include[1], path)
            if included.suffix == ".inc" or included not in pasted:
                pasted.add(included)
                yield from expand(included, kept, pasted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--keep", action="append", default=[], help="a header to leave included")
    arguments = parser.parse_args()

    body: list[str] = []
    pasted: set[Path] = set()
    for name in arguments.keep:
        # What a kept header includes comes with it.
        list(expand(find(name, Path(".")), [], pasted))
    for path in arguments.files:
        if len(arguments.files) > 1:
            body += ["", f"/* ======== {path} ======== */", ""]
        body += expand(path, arguments.keep, pasted)

    notice = Path("LICENSE").read_text(encoding="utf-8").splitlines()
    lines = ["/* Scenepack, joined into one file by `make amalgam`.", " *"]
    lines += [f" * {line}".rstrip() for line in notice] + [" */"]
    # These work only before the first system header.
    for line in dict.fromkeys(body):
        if macro := FEATURE_MACRO.match(line):
            lines += [f"#ifndef {macro[1]}", line, "#endif"]
    if arguments.keep:
        # The Makefile passes -ffp-contract=off, but whoever compiles this file may not.
        lines += ["#if defined(__clang__)", "#pragma STDC FP_CONTRACT OFF", "#elif defined(__GNUC__)",
                  '#pragma GCC optimize("fp-contract=off")', "#endif"]
        # Once a header is pasted in, clang objects to the helpers in it that only the tools call.
        lines += ["#ifdef __clang__", '#pragma clang diagnostic ignored "-Wunused-function"', "#endif"]
    lines += [f'#include "{name}"' for name in arguments.keep]
    lines += [line for line in body if not FEATURE_MACRO.match(line)]
    sys.stdout.buffer.write("\n".join([*lines, ""]).encode())


if __name__ == "__main__":
    main()

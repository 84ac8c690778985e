"""The promises to programs and packs that already exist, and the runtime's size."""

import os
import re
import struct
import subprocess
import sys
import unittest

from support import BUILD, ROOT, SANITIZED, ProgramTest

GOLDEN = ROOT / "tests/golden"


def output_of(*command):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def text_of(folder, pattern):
    return "".join(path.read_text() for path in (ROOT / folder).rglob(pattern))


def exports(library):
    return sorted(output_of("nm", "-D", "--defined-only", "-j", BUILD / f"lib/{library}.so").split())


class Compatibility(ProgramTest):
    def test_the_golden_packs_give_their_stored_answers(self):
        done = subprocess.run([sys.executable, GOLDEN / "compare.py", "native", BUILD / "tests/answer"],
                              text=True, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_golden_packs_hold_every_kind_of_section(self):
        formats = text_of("formats", "*.h")
        kinds = {int(kind) for kind in re.findall(r"\bX\(\w+, (\d+),", formats)}
        for first in re.findall(r"SP_GEOMETRY_SECTIONS\(X, \w*, (\d+)", formats):
            kinds |= {int(first) + int(step) for step in re.findall(r"\(first\) \+ (\d+)", formats)}
        held = set()
        for pack in GOLDEN.rglob("*.spk"):
            data = pack.read_bytes()
            [count] = struct.unpack_from("<I", data, 48)
            held |= {kind for kind, in struct.iter_unpack("<I36x", data[64:64 + 40 * count])}
        self.assertEqual(held, kinds)

    def test_the_golden_thin_tiles_are_assembled_whole(self):
        self.call("scenedump", GOLDEN / "boulders.spk", "--verify")
        hits = self.ask(GOLDEN / "boulders.spk", *({"op": "ray", "origin": [x, 3, 2], "direction": [0, -1, 0]} for x in (2, 6)))
        self.assertClose([hit["distance"] for hit in hits], [0.8, 0.8])

    def test_the_libraries_export_exactly_the_listed_symbols(self):
        for library in "libscenepack", "libscenepack_gl", "libscenepack_download":
            ours = [name for name in exports(library) if not (SANITIZED and name.startswith("_"))]
            self.assertEqual(ours, (GOLDEN / f"{library}.symbols").read_text().split())

    def test_the_api_walk_calls_every_function_of_the_core(self):
        called = output_of("nm", "-D", "--undefined-only", "-j", BUILD / "tests/answer").split()
        listed = (GOLDEN / "libscenepack.symbols").read_text().split()
        self.assertEqual(set(listed) - set(called), set())

    def test_every_public_struct_has_its_layout_pinned(self):
        structs = re.findall(r"typedef struct (\w+) \{", text_of("runtime/include", "*.h"))
        self.assertCountEqual(structs, re.findall(r"^SIZE\((\w+)", text_of("tests/golden", "layout_*.c"), re.M))


@unittest.skipIf(SANITIZED, "instrumented code is larger")
class Size(ProgramTest):
    def stripped_size(self, path):
        output_of("strip", "-o", "stripped", path)
        return os.path.getsize("stripped")

    def test_the_stripped_core_is_at_most_280_kb(self):
        self.assertLessEqual(self.stripped_size(BUILD / "lib/libscenepack.so"), 280_000)

    def test_casting_rays_adds_at_most_40_kb_to_a_program(self):
        sizes = [self.stripped_size(BUILD / "tests" / name) for name in ("rays_only", "no_rays")]
        self.assertLessEqual(sizes[0] - sizes[1], 40_000)

"""The Python package in bindings/python, against the headers and against scenedump."""

import ctypes
import gc
import os
import shutil
import struct
import subprocess
import sys
import unittest
import zipfile
from pathlib import Path

import numpy as np

import manual
from gltf_files import Document
from support import BUILD, GEOMETRY_ONLY, ROOT, SANITIZED, ProgramTest, box, volume, write_obj

PACKAGE = ROOT / "bindings/python"
sys.path.insert(0, str(PACKAGE))
os.environ["SCENEPACK_LIBRARY"] = str(BUILD / "lib/libscenepack.so")

import scenepack  # noqa: E402
from scenepack import _native  # noqa: E402

FAR = 700000.125
needs_library = unittest.skipIf(SANITIZED, "Python cannot load a sanitized library")


class Declarations(ProgramTest):
    def test_structs_and_constants_match_the_headers(self):
        facts = [f"SP_TRAIT_{trait.name} == {trait.value}" for trait in scenepack.Trait]
        for name, value in vars(_native).items():
            if name.startswith(("ERR_", "QUERY_", "TILE_")):
                facts.append(f"SP_{name} == {value}")
            elif isinstance(value, type) and ctypes.Structure in value.__bases__:
                record = "sp" + "".join(f"_{c.lower()}" if c.isupper() else c for c in name)
                facts.append(f"sizeof({record}) == {ctypes.sizeof(value)}")
                facts += [f"offsetof({record}, {field}) == {getattr(value, field).offset}" for field, _ in value._fields_]
        self.assertGreater(len(facts), 100)
        Path("a.c").write_text("#include <scenepack.h>\n" + "".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts))
        subprocess.run(["cc", "-fsyntax-only", f"-I{ROOT}/runtime/include", "a.c"], check=True)
        self.assertIn(f'SP_VERSION "{scenepack.__version__}"', (ROOT / "runtime/include/scenepack/base.h").read_text())


@needs_library
class Packs(ProgramTest):
    def yard(self, *flags):
        write_obj("crate.obj", {"Crate": (box((0, 0, 0), (1, 2, 3)), "Wood")}, {"Wood": "Kd 0.5 0.25 0.125"})
        inputs = [{"path": "crate.obj", "name": "Plain", "position": [FAR, 0, 0]},
                  {"path": "crate.obj", "name": "Turned", "position": [FAR - 4, 0, 0], "rotation": [0, 30, 0]}]
        return self.compile({"inputs": inputs}, *(flags or GEOMETRY_ONLY))

    def test_views_are_read_only_and_outlive_their_pack(self):
        pack = scenepack.Pack(self.yard())
        geometry, instances, bounds = pack.geometry, pack.instances, pack.bounds
        self.assertTrue(any(np.shares_memory(geometry.positions, section) for section in pack.sections.values()))
        self.assertIsNone(pack.lightmap)
        del pack
        gc.collect()
        placed = np.concatenate([geometry.positions[geometry.indices[one.triangles]] @ one.transform[:, :3].T + one.transform[:, 3]
                                 for one in instances])
        self.assertClose(volume(placed), 12)
        self.assertClose([placed.min(axis=(0, 1)), placed.max(axis=(0, 1))], bounds)
        self.assertClose(bounds, self.facts("scene.spk")["bounds"])
        self.assertRaises(ValueError, geometry.positions.fill, 0)

    def test_rays_agree_with_scenedump(self):
        pack, random = scenepack.Pack(Path(self.yard()).read_bytes()), np.random.default_rng(1)
        origins = random.uniform(-5, 5, (200, 3)) + (FAR, 0, 0)
        directions = random.uniform(*pack.bounds, (200, 3)) - origins
        hits = pack.raycast(origins, directions, 6)
        answers = self.ask("scene.spk", *({"op": "ray", "origin": origin, "direction": direction, "max": 6}
                                          for origin, direction in zip(origins, directions)))
        self.assertEqual(hits.hit.tolist(), [answer["hit"] for answer in answers])
        self.assertEqual(hits.hit.tolist(), pack.raycast_any(origins, directions, 6).tolist())
        self.assertTrue(20 < hits.hit.sum() < 180)
        for i in np.flatnonzero(hits.hit):
            self.assertClose([hits.distance[i], *hits.normal[i]], [answers[i]["distance"], *answers[i]["normal"]])
            self.assertClose(hits.position[i], origins[i] + directions[i] / np.linalg.norm(directions[i]) * hits.distance[i])
            self.assertEqual((pack.nodes[hits.node[i]].name, pack.materials[hits.material[i]].name), (answers[i]["node"], "Wood"))
        self.assertTrue(np.isinf(hits.distance[~hits.hit]).all() and (hits.node[~hits.hit] == scenepack.NONE).all())

    def test_rays_broadcast_and_bad_ones_are_refused(self):
        pack, inside = scenepack.Pack(self.yard()), (FAR + 0.5, 0.5, 1)
        self.assertEqual(pack.raycast(inside, (0, 9, 0)).distance, 1.5)
        self.assertFalse(pack.raycast(inside, (0, 1, 0), skip_backs=True).hit)
        self.assertFalse(pack.raycast_any(inside, (0, 1, 0), traits=scenepack.Trait.TRIGGER))
        self.assertEqual(pack.raycast(inside, np.ones((4, 5, 3))).position.shape, (4, 5, 3))
        self.assertEqual(pack.raycast(np.zeros((0, 3)), (0, 1, 0)).hit.shape, (0,))
        for arguments in (inside, (0, 0, 0)), ((np.nan, 0, 0), inside), (inside, inside, -1), ((1, 2), inside):
            self.assertRaises(ValueError, pack.raycast, *arguments)

    def test_properties_keep_their_types(self):
        document, extras = Document(), {"open": True, "mass": 2.5, "label": "café", "path": [1, 2]}
        document.add("nodes", name="Box", mesh=document.mesh(), extras=extras)
        pack = scenepack.Pack(self.compile(document.save(), *GEOMETRY_ONLY))
        self.assertEqual(next(node for node in pack.nodes if node.name == "Box").properties, extras)

    def test_the_lightmap_decodes_to_lux(self):
        write_obj("floor.obj", {"Floor": box((0, 0, 0), (2, 0.1, 2))})
        pack = self.compile({"inputs": ["floor.obj"], "light": {"sky": [10, 20, 30]}}, "--preset", "draft", "--no-vis")
        top, = self.ask(pack, {"op": "light", "origin": [1, 1, 1], "direction": [0, -1, 0]})
        lux = scenepack.Pack(pack).lightmap.irradiance(0).reshape(-1, 3)
        self.assertLess(np.abs(lux / top["irradiance"] - 1).max(axis=1).min(), 0.02)

    def test_each_kind_of_bad_file_has_its_exception(self):
        data = Path(self.yard()).read_bytes()
        at = data.index(scenepack.Pack(data).geometry.positions.tobytes())
        self.call("scenedump", "scene.spk", "--export", "scene.spkz")
        for bad, kind in [(b"", scenepack.NotAPackError), (b"solid cube" * 20, scenepack.NotAPackError),
                          (data[:len(data) // 2], scenepack.DamagedPackError),
                          (data[:at] + bytes([data[at] ^ 1]) + data[at + 1:], scenepack.DamagedPackError),
                          (data[:8] + struct.pack("<I", 99) + data[12:], scenepack.NewerPackError)]:
            Path("bad.spk").write_bytes(bad)
            self.assertRaisesRegex(kind, "^bad.spk: ", scenepack.Pack, Path("bad.spk"))
        self.assertRaisesRegex(scenepack.NotAPackError, "scenedump --export", scenepack.Pack, "scene.spkz")
        self.assertRaises(FileNotFoundError, scenepack.Pack, "absent.spk")

    def test_an_index_gives_its_tiles_with_the_meshes_that_they_share(self):
        shutil.copy(ROOT / "tests/golden/boulders.spk", ".")
        shutil.copytree(ROOT / "tests/golden/boulders.spk.tiles", "boulders.spk.tiles")
        entries = [entry for entry in self.facts("boulders.spk")["tiles"] if entry["kind"] == "tile"]
        for tile, entry in zip(scenepack.Pack("boulders.spk").tiles(), entries, strict=True):
            above = tile.bounds.mean(axis=0) + (0, 9, 0)
            [wanted] = self.ask("boulders.spk", {"op": "ray", "origin": above, "direction": [0, -1, 0]})
            gc.collect()
            self.assertClose(tile.raycast(above, (0, -1, 0)).distance, wanted["distance"])
            self.assertEqual(len(tile.geometry.indices), entry["triangles"])
            self.assertFalse(tile.geometry.positions.flags.writeable)
        first, second = (f"boulders.spk.tiles/{entry['file']}" for entry in entries)
        self.assertRaisesRegex(scenepack.PackError, "open the index", scenepack.Pack, first)
        self.assertRaisesRegex(scenepack.PackError, "by its path", list, scenepack.Pack(Path("boulders.spk").read_bytes()).tiles())
        shutil.copy(first, second)
        self.assertRaisesRegex(scenepack.DamagedPackError, second, list, scenepack.Pack("boulders.spk").tiles())

    def test_the_wheel_finds_the_library_and_runs_the_manuals_example(self):
        shutil.copytree(PACKAGE, "source")
        subprocess.run([sys.executable, "-c", "from setuptools import build_meta; build_meta.build_wheel('..')"],
                       cwd="source", check=True, capture_output=True)
        zipfile.ZipFile(next(Path().glob("*.whl"))).extractall("site")
        self.assertTrue(Path("site/scenepack/py.typed").exists())
        Path(self.yard()).rename("level.spk")
        example, = (block.text for block in manual.blocks("python") if block.page == "engines.md")

        def run(library):
            environment = dict(os.environ, PATH=str(BUILD / "bin"), PYTHONPATH="site", SCENEPACK_LIBRARY=library)
            return subprocess.run([sys.executable, "-c", example], env=environment, capture_output=True, text=True)

        self.assertEqual(run("").stderr, "")
        self.assertRegex(run("absent.so").stderr, "LibraryError: .*SCENEPACK_LIBRARY")

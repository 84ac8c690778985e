"""scenedump: facts, questions, exports and differences."""

import json
import struct
from pathlib import Path

import numpy as np

from support import GEOMETRY_ONLY, ProgramTest, box, volume, write_obj, write_png

CRATE = box((0, 0, 0), (1, 2, 3))


def glb_document(path):
    data = Path(path).read_bytes()
    return json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])


class Scenedump(ProgramTest):
    def yard(self, *flags, out="scene.spk", far=0):
        write_obj("crate.obj", {"Crate": (CRATE, "Wood")}, {"Wood": "Kd 0.5 0.25 0.125\nKe 4 2 0"})
        inputs = [{"path": "crate.obj", "name": "Plain", "position": [far, 0, 0]},
                  {"path": "crate.obj", "name": "Mirrored", "position": [far - 5, 0, 0], "scale": [-1, 1, 1]}]
        return self.compile({"inputs": inputs}, *(flags or GEOMETRY_ONLY), out=out)

    def test_facts_and_the_obj_are_in_the_artists_coordinates(self):
        pack = self.yard(far=700000.125)
        facts, triangles = self.facts(pack), self.export(pack)
        self.assertEqual(facts["triangles"], 24)
        self.assertClose(facts["bounds"], [[699994.125, 0, 0], [700001.125, 2, 3]])
        self.assertClose([triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))], facts["bounds"])
        self.assertClose(volume(triangles), 12)
        answer, = self.ask(pack, {"op": "ray", "origin": [700001.12, 9, 1], "direction": [0, -2, 0]})
        self.assertEqual((answer["distance"], answer["material"]), (7, "Wood"))

    def test_an_exported_glb_compiles_to_the_same_scene(self):
        self.call("scenedump", self.yard(), "--export", "out/yard.glb")
        before, after = self.facts("scene.spk"), self.facts(self.compile("out/yard.glb", *GEOMETRY_ONLY, out="b.spk"))
        self.assertClose(after["bounds"], before["bounds"])
        self.assertClose(volume(self.export("b.spk")), 12)
        self.assertLessEqual({node["name"] for node in before["nodes"]}, {node["name"] for node in after["nodes"]})
        wood = next(material for material in after["materials"] if material["name"] == "Wood")
        self.assertEqual((wood["color"], wood["emission"]), ([0.5, 0.25, 0.125, 1], [4, 2, 0]))

    def test_a_lit_pack_exports_its_lightmaps_and_their_coordinates(self):
        pack = self.yard("--preset", "draft", "--no-vis", "--set", "light.texels_per_metre=2")
        self.call("scenedump", pack, "--export", "yard.glb")
        document = glb_document("yard.glb")
        self.assertTrue(Path(document["extras"]["lightmaps"][0]).read_bytes().startswith(b"#?RADIANCE"))
        primitive = document["meshes"][0]["primitives"][0]
        self.assertIn(f"TEXCOORD_{primitive['extras']['lightmap']['texCoord']}", primitive["attributes"])
        self.call("scenedump", pack, "--atlas", "atlas.png")
        width, height = struct.unpack_from(">II", Path("atlas.png").read_bytes(), 16)
        self.assertEqual(width * height, self.facts(pack)["lightmap"]["texels"])

    def test_a_name_cannot_add_a_line_to_an_obj(self):
        write_obj("a.obj", {"A": CRATE})
        pack = self.compile({"inputs": [{"path": "a.obj", "name": "x\nv 9 9 9\\"}]}, *GEOMETRY_ONLY)
        self.assertEqual(self.export(pack).max(), 3)
        self.assertNotIn("\nv 9", Path("export.obj").read_text())

    def test_materials_keep_apart_in_an_obj_whatever_their_names(self):
        write_obj("a.obj", {"A": (CRATE, "Wood"), "B": (CRATE + 4, "Wood.2")}, {"Wood": "Kd 1 0 0", "Wood.2": "Kd 0 1 0"})
        write_obj("b.obj", {"C": (CRATE + 8, "Wood")}, {"Wood": "Kd 0 0 1"})
        self.export(self.compile({"inputs": ["a.obj", "b.obj"]}, *GEOMETRY_ONLY))
        names = [line for line in Path("export.obj.mtl").read_text().splitlines() if line.startswith("newmtl")]
        self.assertEqual((len(names), len(set(names))), (3, 3))

    def test_diff_names_what_changed(self):
        self.call("scenedump", "--diff", self.yard(out="a.spk"), self.yard(out="b.spk"))
        said = self.call("scenedump", "--diff", "a.spk", self.yard(far=2, out="c.spk"), status=1).stdout
        self.assertIn('nodes "Plain" position: [0,0,0] -> [2,0,0]', said)
        self.assertNotIn("materials", said)

    def test_a_bad_question_names_its_line_and_the_remedy(self):
        pack, good = self.yard(), '{"op":"inside","point":[0,0,0]}\n'
        for line, remedy in (('{"op":"rya"}', "'ray'"), ("ray", "JSON object"),
                             ('{"op":"ray","orign":[0,0,0]}', "'origin'"),
                             ('{"op":"ray","origin":[0,0,0],"direction":[0,0,0]}', "zero"),
                             ('{"op":"inside","point":[0,0,0],"closed":["Gate"]}', "Gate")):
            said = self.call("scenedump", pack, "--query", stdin=good + line, status=1).stderr
            self.assertRegex(said, f"line 2: .*{remedy}")

    def test_damage_is_an_error_that_names_the_section(self):
        data = bytearray(Path(self.yard()).read_bytes())
        data[-1] ^= 1
        Path("scene.spk").write_bytes(data)
        self.assertRegex(self.call("scenedump", "scene.spk", "--verify", status=1).stderr, r"scene.spk: error.*section")


class Terrain(ProgramTest):
    def land(self, name, **more):
        return {"terrain": {"heightmap": name, "size": [40, 10], "height": [-5, 46], **more}}

    def test_every_kind_of_heightmap_gives_the_same_ground(self):
        values = np.random.default_rng(1).integers(0, 256, (3, 5)).astype("u1")
        write_png("8.png", values)
        write_png("16.png", values.astype("u2") * 257)
        Path("a.raw").write_bytes(values.tobytes())
        Path("a.R16").write_bytes((values.astype("<u2") * 257).tobytes())
        rays = [{"op": "ray", "origin": [10 * column, 50, 5 * row], "direction": [0, -1, 0]}
                for row, column in np.ndindex(3, 5)]
        for name in "8.png", "16.png", "a.raw", "a.R16":
            pack = self.compile(self.land(name, samples=[5, 3], surface="moss"), *GEOMETRY_ONLY)
            answers = self.ask(pack, *rays)
            self.assertClose([50 - answer["distance"] for answer in answers], values.ravel() / 5 - 5)
            self.assertEqual((answers[0]["node"], answers[0]["surface"]), ("Terrain", "moss"))
        self.assertEqual(len(self.export(pack)), self.facts(pack)["triangles"])

    def test_a_bare_file_of_the_wrong_size_is_refused_with_the_remedy(self):
        for size, remedy in (1003, "terrain.samples"), (2 * 16 * 16, ".r16"):
            Path("a.raw").write_bytes(bytes(size))
            Path("a.json").write_text(json.dumps(self.land("a.raw")))
            self.assertRegex(self.call("scenec", "a.json", "-o", "a.spk", status=1).stderr, f"a.raw: error.*{remedy}")

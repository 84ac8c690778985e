"""Levels of detail through the programs: lodgen, the dump, and how lit levels look."""

from pathlib import Path

import numpy as np

from support import GEOMETRY_ONLY, ProgramTest, quad, write_obj

LIT = {"sky": [1, 1, 1], "samples": 16, "bounces": 0, "texels_per_metre": 4, "probe_budget": 64,
       "lights": [{"type": "point", "position": [3, 3, 6], "candela": 30}]}
ABOVE = {"eye": [4, 6, 4], "target": [4, 0, 4], "up": [0, 0, -1], "size": [64, 64], "mode": "light"}


def hills(cells):
    def point(i, j):
        x, z = 8 * i / cells, 8 * j / cells
        return x, 0.2 * (np.sin(0.9 * x) + np.sin(1.3 * z)), z
    return np.concatenate([quad(point(i, j), point(i, j + 1), point(i + 1, j + 1), point(i + 1, j))
                           for i in range(cells) for j in range(cells)])


class LevelsOfDetail(ProgramTest):
    def test_lodgen_makes_the_pack_that_scenec_does(self):
        model = write_obj("hills.obj", {"Hills": hills(16)})
        settings = ("--set", "lod.ratios=[0.4,0.2]", "--set", "lod.progressive=true")
        direct = self.compile(model, "--no-light", "--no-vis", *settings)
        for start in GEOMETRY_ONLY, ("--no-light", "--no-vis", "--set", "lod.ratios=[0.7]"):
            self.call("lodgen", self.compile(model, *start, out="start.spk"), "-o", "redone.spk", *settings)
            self.assertEqual(Path("redone.spk").read_bytes(), Path(direct).read_bytes())

    def test_the_dump_lists_and_exports_each_level(self):
        model = write_obj("hills.obj", {"Hills": hills(20)})
        pack = self.compile(model, "--no-light", "--no-vis", "--set", "lod.progressive=true")
        levels = self.facts(pack)["lods"]
        self.assertClose([level["triangles"] for level in levels], [800, 400, 200, 80], within=1)
        self.assertTrue((np.diff([level["error"] for level in levels]) > 0).all())
        for number, level in enumerate(levels):
            self.assertEqual(len(self.export(pack, "--lod", number)), level["triangles"])
        self.assertIn("o Hills", Path("export.obj").read_text())
        self.assertClose(len(self.export(pack, "--progressive", 0.3)), 240, within=1)
        self.assertRegex(self.call("scenedump", pack).stdout, r"level 3 +(79|80) triangles")

    def assertKeepsItsLight(self, objects, triangles):
        write_obj("hills.obj", objects)
        pack = self.compile({"inputs": ["hills.obj"], "light": LIT}, "--no-vis")
        (full, _), (coarse, line) = self.render(pack, dict(ABOVE, lod_error=0), dict(ABOVE, lod_error=1000))
        self.assertClose(line["triangles"], triangles, within=1)
        patches = [picture.reshape(4, 16, 4, 16, 3).mean(axis=(1, 3)) for picture in (full, coarse)]
        self.assertGreater(patches[0].max(), 1.3 * patches[0].min())
        self.assertClose(patches[1] / patches[0], 1, within=0.05)

    def test_a_generated_level_keeps_its_light(self):
        self.assertKeepsItsLight({"Hills": hills(20)}, 80)

    def test_an_artists_level_takes_the_light_of_level_0(self):
        self.assertKeepsItsLight({"Hills_LOD0": hills(20), "Hills_LOD1": hills(7)}, 98)

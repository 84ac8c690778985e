"""A mesh that several tiles use is stored once, and the world acts as if each had its own."""

import json
import shutil
from pathlib import Path

import numpy as np

from support import GEOMETRY_ONLY, ROOT, box, write_obj
from test_tiles import DOWN, QUICK_LIGHT, SUN, TileTest, bumps, files, ground

BOULDER = ROOT / "tests/golden/scenes/boulder.obj"
LIGHT = {**QUICK_LIGHT, "texels_per_metre": 3, "lights": [SUN]}


class Sharing(TileTest):
    def park(self, count, *flags, tile=10, out="park.spk", more=(), **settings):
        """A boulder in each of `count` tiles, turned and sized as no other, and each from a file of its own."""
        boulders = [{"path": shutil.copy(BOULDER, f"boulder{i}.obj"), "position": [5 + 10 * i, 0, 5], "rotation": [0, 50 * i, 0],
                     "scale": 0.9 + 0.04 * i} for i in range(count)]
        inputs = [write_obj("park.obj", {"Ground": ground(10 * count, 10)}), *boulders, *more]
        return self.compile({"inputs": inputs, "world": {"tile": tile}, **settings}, *flags, out=out)

    def saved(self, pack):
        return [entry["pack_bytes"] - entry["bytes"] for entry in self.entries(pack)]

    def test_more_tiles_add_nothing_to_the_library_and_keep_little_of_the_mesh(self):
        flags = "--no-vis", "--set", "lod.progressive=true"
        few, many = (self.park(count, *flags, out=f"{count}.spk", light=LIGHT) for count in (2, 5))
        [library], [same] = self.entries(few, "library"), self.entries(many, "library")
        self.assertEqual(library["file"], same["file"])
        self.assertGreater(min(self.saved(many)), 0.7 * library["bytes"])
        self.call("scenedump", many, "--verify")

    def test_rays_names_and_light_are_those_of_one_pack(self):
        tiled = self.park(3, "--no-vis", light=LIGHT)
        whole = self.park(3, "--no-vis", light=LIGHT, tile=0, out="one.spk")
        self.assertTrue(all(self.saved(tiled)))
        points = [np.array([x + dx, 5, 5.2]) for x in (5, 15, 25) for dx in (-0.5, 0.1)]
        for op, key, within in ("ray", "distance", 1e-4), ("light", "irradiance", 0.15):
            questions = [{"op": op, "origin": point, "direction": DOWN} for point in points]
            for got, wanted in zip(self.ask(tiled, *questions), self.ask(whole, *questions), strict=True):
                self.assertEqual(got.get("node"), wanted.get("node"))
                np.testing.assert_allclose(got[key], wanted[key], rtol=within)

    def test_modules_that_abut_keep_their_seams_at_every_level(self):
        sheet = bumps(8, 0.5)
        sheet[..., 1] *= np.sin(sheet[..., 0] * np.pi / 2) ** 2
        sheet[..., 1] += 0.2 * np.sin(sheet[..., 2] * 2)
        module = write_obj("module.obj", {"Module": sheet})
        inputs = [{"path": module, "position": [x, 0, 0]} for x in (1, 5, 11, 15)]
        pack = self.compile({"inputs": inputs, "world": {"tile": 10}}, "--no-light", "--no-vis")
        full, coarse = (self.export(pack, "--lod", level) for level in (0, 3))
        self.assertLess(len(coarse), len(full))
        for x in 5, 15:
            self.assertEqual(*({tuple(point) for point in one.reshape(-1, 3).round(3) if point[0] == x} for one in (full, coarse)))

    def test_an_edit_changes_neither_the_library_nor_the_other_tiles(self):
        before = self.entries(self.park(4, *GEOMETRY_ONLY)) + self.entries("park.spk", "library")
        crate = write_obj("crate.obj", {"Crate": box((1, 0, 1), (2, 1, 2))})
        after = self.entries(self.park(4, *GEOMETRY_ONLY, more=[crate])) + self.entries("park.spk", "library")
        self.assertEqual([old["file"] == new["file"] for old, new in zip(before, after, strict=True)], [False] + [True] * 4)

    def test_lodgen_pvsgen_and_downloads_keep_it_shared(self):
        wanted = self.park(2, "--no-light", "--set", "lod.ratios=[0.4]", out="a/park.spk")
        pack = self.park(2, "--no-light", "--no-vis")
        self.call("lodgen", pack, "-o", pack, "--set", "lod.ratios=[0.4]")
        self.call("pvsgen", pack, "-o", pack)
        for kind in "tile", "library":
            self.assertEqual(*([entry["file"] for entry in self.entries(one, kind)] for one in (pack, wanted)))
        self.call("scenedump", pack, "--export", "b/park.spkz")
        self.call("scenedump", "b/park.spkz", "--export", "c/park.spk")
        self.assertEqual(files("c/park.spk"), files(pack))
        self.assertTrue(self.ask("b/park.spkz", {"op": "ray", "origin": [15, 5, 5], "direction": DOWN})[0]["distance"] < 4)

    def test_a_thin_tile_by_itself_or_in_the_wrong_place_is_named(self):
        pack = self.park(2, *GEOMETRY_ONLY)
        first, second = (Path(entry["path"]) for entry in self.entries(pack))
        self.assertIn("error[thin-tile]", self.call("scenedump", first, status=1).stderr)
        ray = json.dumps({"op": "ray", "origin": [15, 5, 5], "direction": [0, -1, 0]})
        shutil.copy(first, second)
        self.assertIn(f"{second}: error[foreign-tile]", self.call("scenedump", pack, "--query", stdin=ray, status=1).stderr)
        library = Path(self.entries(pack, "library")[0]["path"])
        library.unlink()
        self.assertIn(f"{library}: error[missing-tile]", self.call("scenedump", pack, "--query", stdin=ray, status=1).stderr)

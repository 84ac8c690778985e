"""A mesh that several tiles use is stored once, and the world acts as if each had its own."""

import json
import shutil
from pathlib import Path

import numpy as np

from gltf_files import Document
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

    def test_tiles_of_much_the_same_density_give_a_curved_mesh_the_same_texels(self):
        x, z = np.meshgrid(np.linspace(0, 2 * np.pi, 25), np.linspace(0.3, 2.8, 13))
        points = np.dstack([np.sin(z) * np.cos(x), 1 + np.cos(z), np.sin(z) * np.sin(x)])
        a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
        globe = write_obj("globe.obj", {"Globe": np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)})
        inputs = [write_obj("park.obj", {"Ground": ground(30, 10)}),
                  *({"path": globe, "position": [5 + 10 * i, 0, 5], "scale": 0.9 + 0.1 * i} for i in range(3))]
        light = {**LIGHT, "texels_per_metre": "auto", "texel_budget": 20000}
        pack = self.compile({"inputs": inputs, "world": {"tile": 10}, "light": light}, "--no-vis")
        self.assertEqual(len({round(saved, -3) for saved in self.saved(pack)}), 1)
        self.assertGreater(min(self.saved(pack)), 0.8 * self.entries(pack, "library")[0]["bytes"])

    def test_the_order_in_which_a_tile_meets_materials_does_not_matter(self):
        def library(crate_materials):
            model, stone = Document(), bumps(16, 0.2)
            materials = [model.add("materials", name=name) for name in ("Moss", "Slate")]
            for i, material in enumerate(crate_materials):
                model.add("nodes", mesh=model.mesh(material=material), translation=[1 + 10 * i, 0, 1])
            for level, size in enumerate((1, 0.99)):
                mesh = model.add("meshes", primitives=[{"attributes": {"POSITION": model.accessor(half)}, "material": material}
                                                       for half, material in zip(np.split(stone * size, 2), materials)])
                for i in range(2):
                    model.add("nodes", name=f"Stone{i}_LOD{level}", mesh=mesh, translation=[6 + 10 * i, 0, 5])
            pack = self.compile({"inputs": [model.save()], "world": {"tile": 10}}, "--no-light", "--no-vis")
            return [entry["file"] for entry in self.entries(pack, "library")]

        [same_order] = library([0, 0])
        self.assertEqual(library([0, 1]), [same_order])

    def test_a_picture_waits_for_the_tiles_that_wait_for_the_library(self):
        [(_, line)] = self.render(self.park(2, "--no-light", "--no-vis"), {"size": [64, 36], "lod_error": 0})
        self.assertEqual((line["tiles"], line["stand_ins"]), (2, 0))

    def test_the_cache_knows_when_a_mesh_has_come_to_be_shared(self):
        flags, lawn = ("--no-vis", "--cache", "cache"), write_obj("lawn.obj", {"Lawn": ground(10, 10, x=10)})
        self.park(1, *flags, more=[lawn], light=LIGHT)
        more = [lawn, {"path": BOULDER, "position": [15, 0, 5]}]
        cached = self.park(1, *flags, more=more, light=LIGHT)
        self.assertTrue(all(self.saved(cached)))
        self.assertEqual(files(cached), files(self.park(1, "--no-vis", more=more, light=LIGHT, out="a/park.spk")))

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

    def test_a_lawn_that_tiles_share_is_lit_up_to_a_hut_that_stands_on_it(self):
        lawn = write_obj("lawn.obj", {"Lawn": bumps(20, 0.45) * (1, 0, 1)})
        walls = np.concatenate([box((3.13, -1, 3.13), (6.07, 2, 6.07)), box((3.18, -0.95, 3.18), (6.02, 1.95, 6.02))[:, ::-1]])
        inputs = [write_obj("hut.obj", {"Hut": walls}), *({"path": lawn, "position": [x, 0, 0.5]} for x in (0.5, 10.5, 20.5))]
        pack = self.compile({"inputs": inputs, "world": {"tile": 10}, "light": LIGHT}, "--no-vis", "--no-lod")
        far, near, inside = self.light(pack, [(x, 0, 4.5) for x in (2, 3.1, 3.25)])[:, 1]
        self.assertGreater(near, 0.8 * far)
        self.assertLess(inside, 0.001 * far)
        self.assertTrue(all(self.saved(pack)[1:]))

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

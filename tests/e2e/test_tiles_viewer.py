"""sceneview streams a tiled world, for pictures and in its window."""

import json
from pathlib import Path

import numpy as np

from support import GEOMETRY_ONLY, ProgramTest, box, write_obj, write_png
from test_window import BLUE, GREEN, MATERIALS, RED, WindowTest


class Pictures(ProgramTest):
    def street(self, tile, out):
        huts = {f"Hut{x}": box((x + 1, 0, 1), (x + 4, 2 + x % 3, 4)) for x in range(0, 80, 5)}
        model = write_obj("street.obj", {"Ground": box((0, -1, 0), (80, 0, 9)), **huts})
        light = {"sky": [300, 400, 600], "texels_per_metre": 1, "samples": 16, "bounces": 0, "probe_spacing": 10}
        return self.compile({"inputs": [model], "world": {"tile": tile}, "light": light}, "--no-vis", out=out)

    def test_a_world_looks_like_one_pack_and_keeps_to_its_budget(self):
        tiled, whole = self.street(10, "tiled.spk"), self.street(0, "whole.spk")
        near = {"eye": [-5, 6, 12], "target": [30, 0, 3], "size": [64, 48]}
        far = {**near, "eye": [40, 400, 900]}
        (first, close), (_, distant), (again, _) = self.render(tiled, near, far, near)
        [(wanted, _)] = self.render(whole, near)
        self.assertLess(np.abs(first - wanted).mean(), 0.02 * wanted.mean())
        np.testing.assert_array_equal(first, again)
        self.assertGreater(close["tiles"], 0)
        self.assertEqual((distant["tiles"], distant["stand_ins"]), (0, 1))

        budget = close["loaded_bytes"] * 0.7
        line = self.call("sceneview", tiled, "--screenshot", "a.png", "--eye=-5,6,12", "--target", "30,0,3",
                         "--size", "64x48", "--budget-megabytes", budget / 1e6).stdout
        self.assertLessEqual(json.loads(line)["loaded_bytes"], budget)

    def test_run_time_shadows_cross_borders(self):
        model = write_obj("yard.obj", {"Ground": box((0, -1, 0), (40, 0, 9)), "Tower": box((1, 0, 1), (3, 14, 3)),
                                       "Crate-dyn": box((17, 0, 5), (19, 4, 7))})
        light = {"lights": [{"type": "sun", "direction": [1, -0.5, 0], "lux": 5000}]}
        view = {"eye": [25, 30, 4.6], "target": [25, 0, 4.5], "fov": 16, "size": [32, 32], "lod_error": 0}
        [(tiled, _)], [(whole, _)] = (
            self.render(self.compile({"inputs": [model], "world": {"tile": tile}, "light": light}, *GEOMETRY_ONLY), view)
            for tile in (10, 0))
        self.assertGreater((whole < whole.max() / 2).mean(), 0.3)
        self.assertLess(np.abs(tiled - whole).mean(), 0.04 * whole.max())

    def test_a_stand_in_keeps_the_holes_of_a_cut_out(self):
        down, across = np.indices((64, 64)) / 32 - 1
        write_png("crown.png", np.dstack([np.full((64, 64, 3), 90), 255 * (abs(down) + abs(across) < 1)]).astype(np.uint8))
        Path("trees.mtl").write_text("newmtl Leaves\nmap_Kd crown.png\nmap_d crown.png\n")
        Path("tree.obj").write_text("mtllib trees.mtl\nusemtl Leaves\nv 0 0 1\nv 8 0 1\nv 8 8 1\nv 0 8 1\n"
                                    "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n")
        trees = [{"path": "tree.obj", "position": [x, 0, 0]} for x in (1, 11, 21)]
        pack = self.compile({"inputs": trees, "world": {"tile": 10}}, "--no-light", "--no-vis")
        view = {"eye": [15, 4, 500], "target": [15, 4, 0], "fov": 1, "size": [112, 32], "mode": "depth"}
        (near, _), (far, said) = self.render(pack, *({**view, "lod_error": error} for error in (0, 50)))
        self.assertEqual((said["tiles"], said["stand_ins"]), (0, 1))
        self.assertLess(((near > 0) != (far > 0)).sum(), 0.25 * (near > 0).sum())

    def test_a_picture_is_exact_far_out_and_names_a_missing_tile(self):
        hut, far = write_obj("hut.obj", {"Hut": box((0.0013, 0, 0), (2, 2, 2))}), np.array([6.4e6 + 0.37, 900, -3e6])
        pack = self.compile({"inputs": [hut, {"path": hut, "position": far.tolist()}], "world": {"tile": 100}}, *GEOMETRY_ONLY)
        for place in np.zeros(3), far:
            view = {"eye": list(place + (-1, 1, 1)), "target": list(place + 1), "size": [9, 9], "mode": "depth"}
            [(depth, _)] = self.render(pack, view)
            self.assertClose(depth[4, 4], 1.0013)
        for tile in Path(f"{pack}.tiles").iterdir():
            tile.unlink()
        self.assertIn("error[missing-tile]", self.call("sceneview", pack, "--screenshot", "a.png", status=1).stderr)


class Streaming(WindowTest):
    tile = 3

    def yard(self, back="Green"):
        """In tiles, with a hut so far off that the viewer must move its origin to the yard."""
        super().yard(back)
        hut = write_obj("hut.obj", {"Hut": (box((-90000, 0, 0), (-89999, 1, 1)), "Grey")}, MATERIALS)
        return self.compile({"inputs": ["yard.obj", hut, "cameras.gltf"], "world": {"tile": self.tile}}, *GEOMETRY_ONLY)

    def test_a_walker_crosses_tiles_and_doors_stay_open_when_a_new_index_is_reloaded(self):
        self.start()
        self.until(lambda: self.beside_the_door() == GREEN)
        self.send("key", "o")
        self.until(lambda: self.middle() == GREEN)
        self.tile = 4
        self.yard("Blue")
        self.until(lambda: self.middle() == BLUE)  # through the door, whose tile has been loaded afresh
        self.send("key", "o")
        self.until(lambda: self.middle() == RED)
        while "reloaded" in (self.send("key", "p") or self.line()):
            pass
        self.send("key", "2", "keydown", "w")
        self.until(lambda: self.view()["eye"][2] < 9)
        self.send("keyup", "w", "key", "3", "keydown", "Up")
        self.addCleanup(self.send, "keyup", "Up")
        self.until(lambda: self.eye_is_at([0, 1.65, 0.35]))

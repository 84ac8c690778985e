"""The terrain's light tiles: where they go, and that they join up."""

import unittest
from pathlib import Path

import numpy as np

from second_reader import Pack
from support import ProgramTest, box, quad, write_obj, write_png

LUX, HEIGHT = 100, 4
QUICK = ("--no-vis", "--no-lod")


class TerrainLight(ProgramTest):
    def scene(self, at, size=(400, 400), sun=(1, -1, 0), slope=0, more=(), **light):
        """A block of 4 x 4 m that stands `HEIGHT` above the ground at `at`. The ground rises along x."""
        write_png("slope.png", np.array([[0, 255]] * 2, "u1"))
        write_obj("house.obj", {"House": box((-2, -2, -2), (2, HEIGHT, 2)) + (at[0], slope * at[0], at[1])})
        return {"inputs": ["house.obj", *more],
                "terrain": {"heightmap": "slope.png", "size": size, "height": [0, slope * size[0]]},
                "light": {"texel_budget": 400000, "samples": 4, "bounces": 0, "probe_budget": 100, "sky": [0, 0, 0],
                          "lights": [{"type": "sun", "direction": sun, "lux": LUX}], **light}}

    def light_at(self, pack, points):
        answers = self.ask(pack, *({"op": "light", "origin": [x, 500, z], "direction": [0, -1, 0]}
                                   for x, z in np.array(points, float)))
        return np.array([answer["irradiance"][1] for answer in answers])

    def assertShadowEndsAt(self, pack, at, end, margin=0.3):
        edges = np.array([(end, 0), (3, 2), (3, -2), (end - 1, 2)])
        outward = margin * np.array([(1, 0), (0, 1), (0, -1), (0, 1)])
        lit, dark = (self.light_at(pack, edges + at + side * outward) for side in (1, -1))
        self.assertGreater(lit.min(), 0.85 * self.light_at(pack, [np.add(at, (0, 9))])[0])
        self.assertLess(dark.max(), 0.15 * lit.min())

    def test_a_shadow_is_sharp_anywhere_on_a_map_of_any_shape(self):
        for size, at in ((400, 400), (123.4, 200)), ((3000, 90), (2990, 2.5)), ((200, 900), (2, 880)):
            self.assertShadowEndsAt(self.compile(self.scene(at, size), *QUICK), at, 2 + HEIGHT)

    def test_tiles_follow_a_long_shadow_up_and_down_a_slope(self):
        for slope in 0.2, -0.1:
            pack = self.compile(self.scene((200, 200), sun=(1, -0.25, 0), slope=slope), *QUICK)
            self.assertShadowEndsAt(pack, (200, 200), (HEIGHT + 2 * 0.25) / (0.25 + slope), margin=0.8)

    def test_a_forest_and_a_lake_do_not_cost_a_house_its_shadow(self):
        write_obj("tree.obj", {"Tree": box((0, 0, 0), (0.5, 5, 0.5))})
        steps = range(0, 400, 20)
        water = quad((0, 0.1, 20), (20, 0.1, 20), (20, 0.1, 0), (0, 0.1, 0))
        write_obj("lake.obj", {"Lake": np.concatenate([water + (x, 0, z) for x in steps[:8] for z in steps])})
        trees = [{"path": "tree.obj", "position": [x, 0, z + 15]} for x in steps[8:] for z in steps]
        scene = self.scene((290, 205), more=["lake.obj", *trees])
        pack = self.compile(scene | {"rules": [{"node": "Lake", "lighting": "probes"}]}, *QUICK)
        self.assertShadowEndsAt(pack, (290, 205), 2 + HEIGHT)
        self.assertLess(self.facts(pack)["terrain"]["light_tiles"] * 18 * 18, 0.2 * 400000)

    def test_bare_ground_has_no_tiles_and_a_given_density_is_reached(self):
        scene = self.scene((200, 200), texel_budget=100000)
        self.assertEqual(self.facts(self.compile({**scene, "inputs": []}, *QUICK))["terrain"]["light_tiles"], 0)
        pack = self.compile(scene, *QUICK, "--set", "light.texels_per_metre=3")
        self.assertClose(1 / self.facts(pack)["terrain"]["light_texel_sizes"][1], 4, 1.4)

    def test_noise_shows_no_seam_and_the_renderer_agrees_with_the_query(self):
        pack = self.compile(self.scene((100, 100), (200, 200), sky=[30, 30, 30], denoise=False, bounces=1), *QUICK)
        coarse, fine = self.facts(pack)["terrain"]["light_texel_sizes"]
        self.assertGreater(coarse / fine, 3)
        borders = 16 * fine * np.arange(round(70 / 16 / fine), round(130 / 16 / fine))
        points = np.array([(border, along) for border in borders for along in np.arange(70.1, 130, 0.37)])
        points = points[np.abs(points - 100).max(axis=1) > 2.01]
        for order in [0, 1], [1, 0]:
            before, after = (self.light_at(pack, (points + (side * 1e-4, 0))[:, order]) for side in (-1, 1))
            self.assertClose(before, after, 0.01 * LUX)

        side, half = 96, 30
        [(picture, _)] = self.render(pack, {"eye": [100, 10 * half, 100], "target": [100, 0, 100], "up": [0, 0, -1],
                                            "fov": np.degrees(2 * np.arctan(0.1)), "size": [side, side], "mode": "light"})
        centres = 100 + half * ((np.arange(side) + 0.5) * 2 / side - 1)
        points = np.array([(x, z) for z in centres for x in centres])
        outside = np.abs(points - 100).max(axis=1) > 2.2
        self.assertClose(picture[..., 1].ravel()[outside], self.light_at(pack, points[outside]), 0.04 * LUX)

    def test_the_format_page_is_enough_to_find_the_same_light(self):
        pack = self.compile(self.scene((100, 100), texel_budget=100000), *QUICK)
        points = np.random.default_rng(1).normal(105, 15, (400, 2))
        points = points[np.abs(points - 100).max(axis=1) > 2]
        reader = Pack(Path(pack).read_bytes())
        self.assertClose([reader.terrain_irradiance(np.array([x, 0, z]))[1] for x, z in points],
                         self.light_at(pack, points), 0.002 * LUX)

    def test_threads_shards_and_the_cache_give_the_same_bytes(self):
        scene = self.scene((100, 100), texel_budget=100000, bounces=1)
        plain = self.compile(scene, *QUICK, "-j", 1, out="plain.spk")
        self.assertGreater(self.facts(plain)["terrain"]["light_tiles"], 0)
        for shard in 1, 2:
            self.compile(scene, *QUICK, "--cache", "cache", "--shard", f"{shard}/2")
        for _ in range(2):
            pack = self.compile(scene, *QUICK, "--cache", "cache", "-j", 3)
            self.assertEqual(Path(pack).read_bytes(), Path(plain).read_bytes())


if __name__ == "__main__":
    unittest.main()

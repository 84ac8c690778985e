"""Terrain by rays and under a triangle budget, against its patches at full detail."""

from pathlib import Path

import numpy as np
from support import GEOMETRY_ONLY, ProgramTest, box, write_obj, write_png

VIEW = {"eye": [5, 22, 8], "target": [60, 5, 40], "size": [96, 64], "mode": "depth", "lod_error": 0}


class TerrainDrawing(ProgramTest):
    def scene(self, columns, rows, **more):
        z, x = np.mgrid[:rows, :columns]
        values = 30000 + 22000 * np.sin(x / columns * 15) * np.cos(z / rows * 9)
        values += np.random.default_rng(1).uniform(-400, 400, values.shape)
        Path("land.r16").write_bytes(values.astype("<u2").tobytes())
        write_png("grass.png", np.random.default_rng(2).integers(60, 200, (8, 8, 3)).astype("u1"))
        return {"inputs": [write_obj("tower.obj", {"Tower": box((40, 0, 30), (44, 18, 34))})],
                "terrain": {"heightmap": "land.r16", "samples": [columns, rows], "size": [100, 70],
                            "height": [0, 15], "texture": "grass.png", "tile": 20}, **more}

    def test_rays_give_the_patches_depth_on_any_shape_of_map_from_anywhere(self):
        views = [{}, {"eye": [-90, 40, -60]}, {"eye": [50, 60, 35], "target": [50, 0, 35], "up": [0, 0, 1]},
                 {"eye": [50, -20, 35], "target": [55, 9, 30]}, {"eye": [120, 7, 35], "target": [0, 7, 35], "size": [65, 33]}]
        for columns, rows in (2, 2), (70, 37), (6, 300), (129, 129):
            pack = self.compile(self.scene(columns, rows), *GEOMETRY_ONLY)
            shots = self.render(pack, *({**VIEW, **view, "terrain": way} for view in views for way in ("patches", "rays")))
            self.assertGreater((shots[0][0] > 0).mean(), 0.2)
            for view, (patches, _), (rays, line) in zip(views, shots[::2], shots[1::2]):
                self.assertLess(line["triangles"], 100)
                self.assertLess((np.abs(rays - patches) > 0.002 * patches).mean(), 0.005, (columns, rows, view))

    def test_rays_are_textured_lit_and_fogged_like_the_patches(self):
        light = {"sky": [0.3, 0.4, 0.6], "samples": 4, "bounces": 0, "texels_per_metre": 0.5, "probe_spacing": 30,
                 "lights": [{"type": "sun", "direction": [1, -1, 0.4], "lux": 5}]}
        fog = {"type": "exponential", "density": 0.01, "volumes": [{"low": [20, 0, 0], "high": [60, 8, 70]}]}
        pack = self.compile(self.scene(70, 37, light=light, effects={"fog": fog}), "--no-vis", "--no-lod")
        shots = self.render(pack, *({**VIEW, "mode": mode, "terrain": way}
                                    for mode in ("lit", "normals") for way in ("patches", "rays")))
        for (patches, _), (rays, _) in zip(shots[::2], shots[1::2]):
            self.assertLess(np.abs(rays - patches).mean(), 0.01 * patches.mean())

    def test_a_budget_is_filled_and_never_passed(self):
        budgets = 512, 3000, 20000, 40000
        pack = self.compile(self.scene(257, 257), *GEOMETRY_ONLY)
        for budget, (_, line) in zip(budgets, self.render(pack, *({**VIEW, "terrain_triangles": n} for n in budgets))):
            self.assertIn(budget // 512 - line["triangles"] // 512, range(3))

    def test_the_tiles_of_a_world_share_one_budget(self):
        pack = self.compile(self.scene(385, 385, world={"tile": 50}), *GEOMETRY_ONLY)
        (_, full), (_, borders) = self.render(pack, VIEW, {**VIEW, "terrain_triangles": 512})
        self.assertGreater(full["triangles"] - borders["triangles"], 40 * 512)
        budget = (full["triangles"] + borders["triangles"]) // 2
        line = self.render(pack, {**VIEW, "terrain_triangles": budget})[0][1]
        self.assertIn(budget - line["triangles"], range(15 * 512))

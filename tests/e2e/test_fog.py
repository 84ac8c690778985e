"""Fog tables and fog volumes: the picture and the pack against what the specification says."""

from pathlib import Path

import numpy as np
from second_reader import Pack
from second_reader_fog import transmittance
from support import GEOMETRY_ONLY, ProgramTest, box, quad, write_obj, write_png

SIDE = 16
EYE = np.array([0.0, 4, 0])
DOWN = {"eye": EYE.tolist(), "target": [0, 0, 0], "up": [0, 0, -1], "fov": 90, "size": [SIDE, SIDE], "mode": "lit"}
TABLE = [[1, 1], [4.5, 0.7], [5, 0.3], [6, 0.1]]
SLAB = {"low": [-50, 1, -50], "high": [50, 2, 50], "density": 0.5}


def floor_points():
    across = ((np.arange(SIDE) + 0.5) * 2 / SIDE - 1) * EYE[1]
    return np.array([[(x, 0, z) for x in across] for z in across])


def grey(values):
    return np.repeat(np.asarray(values, "u1")[..., None], 3, axis=2)


class Fog(ProgramTest):
    def scene(self, fog):
        """A floor that glows red, under a blue sky."""
        write_obj("a.obj", {"Floor": (box((-50, -1, -50), (50, 0, 50)), "Lava")}, {"Lava": "Kd 0 0 0\nKe 1 0 0"})
        return {"inputs": ["a.obj"], "light": {"sky": [0, 0, 1]}, "effects": {"fog": fog}}

    def look(self, fog, **view):
        return self.render(self.compile(self.scene(fog), *GEOMETRY_ONLY), {**DOWN, **view})[0][0]

    def test_a_table_runs_straight_between_its_rows(self):
        clear = np.interp(np.linalg.norm(floor_points() - EYE, axis=2), *np.transpose(TABLE))
        self.assertClose(self.look({"type": "table", "table": TABLE}), np.dstack([clear, 0 * clear, 1 - clear]), 0.005)

    def test_textured_volumes_over_a_table_follow_the_specification(self):
        random = np.random.default_rng(1)
        write_png("one.png", grey(random.integers(0, 256, (12, 5))))
        write_png("two.png", grey(random.integers(0, 256, (3, 7))))
        picture = self.look({"type": "table", "table": TABLE[:2], "volumes": [
            {"low": [-3, 0.5, -1], "high": [1, 3, 3], "density": 0.8, "texture": "one.png", "slices": 3},
            {"low": [0, -5, -3], "high": [4, 5, 0.5], "density": 0.3, "texture": "two.png"}, SLAB]})
        pack = Pack(Path("scene.spk").read_bytes())
        clear = np.array([[transmittance(pack, EYE, point) for point in row] for row in floor_points()])
        self.assertClose(picture, np.dstack([clear, 0 * clear, 1 - clear]), 0.005)

    def test_a_texture_lies_as_a_map_does_with_its_lowest_slice_first(self):
        image = np.zeros((16, 8))
        image[:4, 4:] = 255
        write_png("map.png", grey(image))
        volume = {"low": [-4, 0, -4], "high": [4, 0.4, 4], "density": 100, "texture": "map.png", "slices": 2}
        self.assertClose(self.look({"volumes": [volume]})[4::8, 4::8, 0], [[1, 0], [1, 1]], 0.01)
        self.assertEqual(Pack(Path("scene.spk").read_bytes()).fog_texels.tolist(), image.ravel().tolist())

    def test_the_nearer_volume_covers_the_farther_in_either_order(self):
        green = {**SLAB, "color": [0, 1, 0]}
        blue = {**SLAB, "low": [-50, 2.5, -50], "high": [50, 3.5, 50]}
        clear = np.exp(-0.5 * np.linalg.norm(floor_points() - EYE, axis=2) / EYE[1])
        for volumes in [green, blue], [blue, green]:
            self.assertClose(self.look({"volumes": volumes}),
                             np.dstack([clear * clear, clear * (1 - clear), 1 - clear]), 0.005)

    def test_a_volume_shows_against_the_sky(self):
        picture = self.look({"volumes": [{**SLAB, "color": [0, 1, 0]}]}, eye=[0, 0.5, 0], target=[0, 9, 0], fov=1)
        self.assertClose(picture[0, 0], [0, 1 - np.exp(-0.5), np.exp(-0.5)], 0.005)

    def test_a_lit_volume_is_dark_in_a_closed_room_and_follows_the_sky_outside(self):
        room = box((-2, 0, -2), (2, 3, 2))
        write_obj("room.obj", {"Outside": box((-2.5, -0.5, -2.5), (2.5, 3.5, 2.5)), "Inside": room[:, ::-1],
                               "Post": quad((20, 0, 0), (20.1, 0, 0), (20.1, 3, 0), (20, 3, 0))})
        volumes = [{"low": [x - 1, 1, -1], "high": [x + 1, 2, 1], "density": 50, "lit": True, "color": [1, 0.5, 0]}
                   for x in (0, 16)]
        pack = self.compile({"inputs": ["room.obj"], "effects": {"fog": {"volumes": volumes}},
                             "light": {"sky": [2, 2, 2], "samples": 16, "texels_per_metre": 1, "probe_spacing": 2}},
                            "--no-vis", "--no-lod")
        (inside, _), (outside, _) = self.render(pack, *({**DOWN, "eye": [x, 1.5, 0], "target": [x, 0, 0]} for x in (0, 16)))
        self.assertClose(inside[8, 8], [0, 0, 0], 0.02)
        self.assertClose(outside[8, 8], [2, 1, 0], 0.15)

    def test_bad_settings_are_refused_with_their_remedy(self):
        write_png("odd.png", grey(np.zeros((5, 4))))
        Path("text.png").write_text("no image")
        for fog, wanted in [({"type": "table"}, "needs effects.fog.table"),
                            ({"table": [[5, 1], [5, 0]]}, "must rise"),
                            ({"table": [[1, 20]]}, "from 0 to 1"),
                            ({"table": [[i, 1] for i in range(65)]}, "at most 64"),
                            ({"volumes": [SLAB] * 33}, "at most 32"),
                            ({"volumes": [{"low": [0, 0, 0]}]}, "high"),
                            ({"volumes": [{**SLAB, "high": [9, 1, 9]}]}, "above its 'low' in y"),
                            ({"volumes": [{**SLAB, "lit": True, "color": [9, 9, 9]}]}, "from 0 to 1"),
                            ({"volumes": [{**SLAB, "slices": 2}]}, "needs a 'texture'"),
                            ({"volumes": [{**SLAB, "texture": "odd.png", "slices": 2}]}, "5 rows do not divide"),
                            ({"volumes": [{**SLAB, "texture": "text.png"}]}, "grey PNG")]:
            with self.subTest(wanted), self.assertRaisesRegex(AssertionError, wanted):
                self.compile(self.scene(fog), *GEOMETRY_ONLY)

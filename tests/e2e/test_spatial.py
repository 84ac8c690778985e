"""Solids, ranges, stand-ins and crossing glass, from the files that an artist would save."""

import subprocess

import numpy as np
from support import BUILD, GEOMETRY_ONLY, ROOT, ProgramTest, box, quad, write_obj, write_png


class SpatialTest(ProgramTest):
    def test_inside_names_the_closed_mesh_and_ignores_open_ones(self):
        far = np.array([50000, 0, -20000])
        objects = {"Crate": box((0, 0, 0), (1, 1, 1)) + far, "Tub": box((2, 0, 0), (3, 1, 1))[2:] + far}
        pack = self.compile(write_obj("a.obj", objects), *GEOMETRY_ONLY)
        answers = self.ask(pack, *({"op": "inside", "point": far + (x, 0.5, 0.5)} for x in (0.5, 1.5, 2.5)))
        self.assertEqual(answers, [{"inside": True, "node": "Crate"}, {"inside": False}, {"inside": False}])
        self.assertEqual(self.facts(pack)["solids"]["closed"], 1)

    def test_near_counts_what_collides_and_a_door_only_while_it_is_closed(self):
        objects = {"Gate-door": box((0, 0, 0), (1, 1, 1)), "Mist-nocol": box((0, 2, 0), (1, 3, 1))}
        pack = self.compile(write_obj("a.obj", objects), *GEOMETRY_ONLY)
        near = {"op": "near", "point": [0.5, 1.5, 0.5], "radius": 0.51}
        answers = self.ask(pack, near, dict(near, closed=["Gate-door"]))
        self.assertEqual([answer["triangles"] for answer in answers], [0, 2])

    def test_near_counts_the_terrain(self):
        write_png("flat.png", np.zeros((9, 9), np.uint8))
        terrain = {"heightmap": "flat.png", "size": [8, 8], "height": [0, 1]}
        pack = self.compile({"terrain": terrain}, *GEOMETRY_ONLY)
        answers = self.ask(pack, *({"op": "near", "point": [4, 0.2, 4], "radius": r} for r in (0.1, 0.3, 99)))
        self.assertEqual([answer["triangles"] for answer in answers], [0, 6, 128])

    def test_a_stand_in_collides_in_place_of_its_target_and_is_not_drawn(self):
        objects = {"Statue": box((-1, 0, -1), (1, 5, 1)), "UCX_Statue_01": box((-1, 0, -1), (1, 2, 1))[2:]}
        pack = self.compile(write_obj("a.obj", objects), *GEOMETRY_ONLY, "--werror")
        down, within = self.ask(pack, {"op": "ray", "origin": [0.1, 9, 0], "direction": [0, -1, 0]},
                                {"op": "inside", "point": [0, 1, 0]})
        self.assertClose(down["distance"], 7)
        self.assertTrue(within["inside"])
        self.assertEqual(self.facts(pack)["triangles"], 12)

    def test_crossing_panes_each_lie_in_front_on_their_own_side(self):
        objects = {name: (quad((-1, -1, -z), (1, -1, z), (1, 1, z), (-1, 1, -z)), name)
                   for name, z in (("Red", 0.5), ("Blue", -0.5))}
        materials = {"Red": "Kd 1 0 0\nd 0.5", "Blue": "Kd 0 0 1\nd 0.5"}
        pack = self.compile(write_obj("a.obj", objects, materials), *GEOMETRY_ONLY)
        self.assertEqual(self.facts(pack)["blend_order"]["unsorted"], 0)
        view = {"eye": [0, 0, 4], "target": [0, 0, 0], "fov": 25, "size": [32, 32], "mode": "albedo"}
        [(picture, _)] = self.render(pack, view)
        redness = picture[16, :, 0] - picture[16, :, 2]
        self.assertClose([redness[8], redness[24]], [-0.25, 0.25], 0.02)


class SceneGraphSampleTest(ProgramTest):
    def run_sample(self, name):
        pack = self.compile(ROOT / "samples" / f"{name}.gltf", "--preset", "prop", "--werror")
        return subprocess.check_output([BUILD / "samples" / name, pack], text=True, timeout=60).splitlines()

    def test_the_moon_follows_the_earth_and_eclipses_the_sun(self):
        lines = self.run_sample("solar_system")
        self.assertEqual(lines[0], "day  0: Moon at ( 23.0,   0.0), noon shows the Sun, 3 in view")
        self.assertEqual(lines[3], "day 45: Moon at ( 12.0, -12.0), noon shows the Moon, 1 in view")

    def test_the_door_stops_what_its_state_should(self):
        self.assertEqual(self.run_sample("door"), ["shut:  a shot is stopped, the player is stopped",
                                                   "open:  a shot passes, the player passes",
                                                   "holed: a shot passes, the player is stopped",
                                                   "stump: a shot passes, the player passes"])

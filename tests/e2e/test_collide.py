"""The questions `ray`, `closest`, `sweep` and `walk`, from a model file to scenedump's answers."""

import numpy as np

from support import GEOMETRY_ONLY, ProgramTest, box, json_lines, write_obj


class CollideTest(ProgramTest):
    def build(self, offset=(0, 0, 0)):
        """A floor, and along x a kerb at 2, a curtain at 4, a door at 6 and an unseen wall at 8."""
        parts = {"Floor": ((-9, -1, -9), (9, 0, 9)), "Kerb": ((2, 0, -9), (9, 0.2, 9)),
                 "Curtain-nocol": ((4, 0, -9), (4.1, 3, 9)), "Gate-door": ((6, 0, -9), (6.1, 3, 9)),
                 "Wall-colonly": ((8, 0, -9), (9, 3, 9))}
        write_obj("yard.obj", {name: (box(*ends) + offset, "Stone") for name, ends in parts.items()},
                  {"Stone": "Kd 0.5 0.5 0.5"})
        scene = {"inputs": ["yard.obj"], "rules": [{"node": "Kerb", "surface": "gravel"}]}
        return self.compile(scene, *GEOMETRY_ONLY)

    def test_rays_meet_what_collides_and_doors_only_when_closed(self):
        ray = {"op": "ray", "origin": [0, 1, 0], "direction": [2, 0, 0]}
        wall, door, short = self.ask(self.build(), ray, dict(ray, closed=["Gate-door"]), dict(ray, max=7.9))
        self.assertEqual((wall["node"], wall["distance"], wall["normal"]), ("Wall-colonly", 8, [-1, 0, 0]))
        self.assertEqual((door["node"], door["distance"]), ("Gate-door", 6))
        self.assertEqual(short, {"hit": False})

    def test_the_closest_point_names_its_surface(self):
        (answer,) = self.ask(self.build(), {"op": "closest", "point": [1.97, 0.24, 0]})
        self.assertClose([answer["distance"], *answer["position"]], [0.05, 2, 0.2, 0])
        self.assertEqual((answer["material"], answer["surface"]), ("Stone", "gravel"))

    def test_a_sweep_gives_a_fraction_or_a_depth(self):
        sweep = {"op": "sweep", "a": [0, 2, 0], "b": [0, 3, 0], "radius": 0.5, "move": [0, -3, 0]}
        landed, sunk = self.ask(self.build(), sweep, dict(sweep, a=[0, 0.3, 0]))
        self.assertClose([landed["fraction"], *landed["normal"]], [0.5, 0, 1, 0])
        self.assertNotIn("depth", landed)
        self.assertClose([sunk["fraction"], sunk["depth"], *sunk["normal"]], [0, 0.2, 0, 1, 0])

    def test_a_walk_is_the_same_far_from_the_origin(self):
        for offset in np.array([[0, 0, 0], [500000.25, 300, -4000000.5]]):
            walk = {"op": "walk", "position": offset + (0, 1, 0), "velocity": [3, 0, 0], "ticks": 240}
            (answer,) = self.ask(self.build(offset), walk)
            self.assertClose(answer["position"] - offset, [7.65, 0.2, 0], within=0.002)
            self.assertTrue(answer["grounded"])

    def test_a_bad_question_names_its_key(self):
        pack, still = self.build(), [0, 0, 0]
        for key, question in (("radius", dict(op="sweep", a=still, b=still, radius=-1, move=still)),
                              ("ticks", dict(op="walk", position=still, velocity=still, ticks=1.5))):
            done = self.call("scenedump", pack, "--query", stdin=json_lines([question]), status=None)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(f'"{key}" must be', done.stderr)

    def test_the_statistics_count_every_stored_triangle(self):
        pack = self.build()
        self.assertEqual(self.facts(pack)["bvh"]["triangles"], 60)
        self.assertRegex(self.call("scenedump", pack).stdout, r"bvh +\d+ nodes")

    def test_the_closest_point_on_terrain_is_on_its_slope(self):
        np.tile(np.arange(100, dtype=np.uint8), (100, 1)).tofile("slope.raw")
        terrain = {"heightmap": "slope.raw", "size": [99, 99], "height": [0, 255]}
        pack = self.compile({"terrain": terrain}, *GEOMETRY_ONLY)
        (answer,) = self.ask(pack, {"op": "closest", "point": [10, 110, 40.5]})
        self.assertClose(answer["position"], [60, 60, 40.5], within=0.01)

"""The key `spawn`: other packs in the world of a question or a view."""

import numpy as np

from support import GEOMETRY_ONLY, ProgramTest, box, json_lines, write_obj

DOWN = {"op": "ray", "origin": [0, 9, 0], "direction": [0, -1, 0]}


class SpawnTest(ProgramTest):
    def setUp(self):
        super().setUp()
        write_obj("level.obj", {"Floor": box((-9, -1, -9), (9, 0, 9))})
        write_obj("kit.obj", {"Plank": (box((0, 0, -0.5), (2, 0.25, 0.5)), "Oak"), "Cube-dyn": box((-1, 0, 4), (1, 2, 6))},
                  {"Oak": "Kd 0.5 0.3 0.1"})
        self.compile("level.obj", *GEOMETRY_ONLY, out="level.spk")
        self.compile("kit.obj", *GEOMETRY_ONLY, out="kit.spk")

    def test_an_answer_names_the_spawn_and_the_next_question_is_without_it(self):
        upright = {"pack": "kit.spk", "position": [0.1, 1, 0], "rotation": [0, 0, 90], "scale": [2, 1, 1]}
        spawn = [{"pack": "kit.spk", "position": [30, 0, 0]}, upright]
        plank, inside, floor = self.ask("level.spk", dict(DOWN, spawn=spawn),
                                        {"op": "inside", "point": [0, 3, 0], "spawn": spawn}, DOWN)
        self.assertEqual((plank["node"], plank["material"], plank["spawn"]), ("Plank", "Oak", 1))
        self.assertClose(plank["position"], [0, 5, 0])
        self.assertEqual(inside, {"inside": True, "node": "Plank", "spawn": 1})
        self.assertEqual((floor["node"], floor["distance"], "spawn" in floor), ("Floor", 9, False))

    def test_one_node_comes_without_the_rest_of_its_pack(self):
        spawn = [{"pack": "kit.spk", "node": "Cube-dyn"}]
        cube, floor = self.ask("level.spk", dict(DOWN, origin=[0, 9, 5], spawn=spawn), dict(DOWN, origin=[1, 9, 0], spawn=spawn))
        self.assertEqual((cube["node"], floor["node"]), ("Cube-dyn", "Floor"))

    def test_mistakes_are_named(self):
        for spawn, said in (({"pack": "kit.spk", "postion": [0, 0, 0]}, "position"), ({"position": [0, 0, 0]}, "pack"),
                            ({"pack": "kit.spk", "node": "Cube"}, "Cube-dyn"), ({"pack": "kit.spk", "node": "Plank"}, "-dyn"),
                            ({"pack": "kit.spk", "scale": 0}, "scale"), ({"pack": "lost.spk"}, "lost.spk")):
            done = self.call("scenedump", "level.spk", "--query", stdin=json_lines([dict(DOWN, spawn=[spawn])]), status=1)
            self.assertIn(said, done.stderr)


class SpawnPictureTest(ProgramTest):
    LAMP = {"type": "point", "position": [0, 2.5, 0], "candela": 100}
    ABOVE = {"eye": [0, 2, 0.001], "target": [0, 0, 0], "size": [48, 48], "fov": 120, "mode": "light"}

    def build(self, lamp=None):
        write_obj("room.obj", {"Room": box((-4, 0, -4), (4, 3, 4))[:, ::-1]})
        write_obj("crate.obj", {"Crate": box((-0.3, 0, -0.3), (0.3, 0.6, 0.3))})
        self.compile("crate.obj", "--preset", "prop", out="crate.spk")
        light = {"lights": [lamp or self.LAMP], "texels_per_metre": 2, "samples": 16, "bounces": 1}
        return self.compile({"inputs": ["room.obj"], "light": light}, "--no-vis", "--no-lod", out="room.spk")

    def test_copies_are_one_draw_take_the_rooms_light_and_cast_shadows(self):
        room = self.build()
        spawn = [{"pack": "crate.spk", "position": [x, 0.8, 0]} for x in (-0.7, 0.7)]
        depth = dict(self.ABOVE, mode="depth")  # in which shadows add no draws
        under = dict(self.ABOVE, eye=[1.1, 0.5, 0.001], target=[1.1, 0, 0], fov=10)
        top = dict(under, eye=[0.7, 1.5, 0.001], target=[0.7, 0, 0], spawn=spawn)
        (_, alone), (_, both), (lit, _), (shaded, _), (crate, _) = self.render(
            room, depth, dict(depth, spawn=spawn), under, dict(under, spawn=spawn), top)
        self.assertEqual((both["draws"] - alone["draws"], both["triangles"] - alone["triangles"]), (1, 24))
        self.assertLess(shaded.mean(), 0.6 * lit.mean())
        direct = 100 * 1.1 / (0.7 ** 2 + 1.1 ** 2) ** 1.5
        self.assertTrue(direct * 0.9 < crate.mean() < direct * 1.4, (crate.mean(), direct))

    def test_a_turned_or_mirrored_level_looks_as_it_does_where_it_was_compiled(self):
        room = self.build(dict(self.LAMP, position=[2, 2.5, 1]))
        view = {"eye": [-3, 1.5, 0], "target": [0, 1, 0], "size": [48, 48], "mode": "light",
                "spawn": [{"pack": "crate.spk", "position": [0, 0.5, 1]}]}
        turned = dict(view, eye=[100, 1.5, 3], target=[100, 1, 0], spawn=[
            {"pack": room, "position": [100, 0, 0], "rotation": [0, 90, 0]}, {"pack": "crate.spk", "position": [101, 0.5, 0]}])
        mirrored = dict(view, eye=[97, 1.5, 0], target=[100, 1, 0], spawn=[
            {"pack": room, "position": [100, 0, 0], "scale": [1, 1, -1]}, {"pack": "crate.spk", "position": [100, 0.5, -1]}])
        (wanted, _), (first, _), (second, _) = self.render(room, view, turned, mirrored)
        for got in first, second[:, ::-1]:
            self.assertLess(np.abs(got - wanted).mean(), 0.02 * wanted.mean())

    def test_questions_about_light_go_to_the_level_that_holds_the_place(self):
        room = self.build()
        spawn = [{"pack": room, "position": [100, 0, 0], "rotation": [0, 90, 0]}, {"pack": "crate.spk", "position": [102, 0, 0]}]
        wanted, probe, top = self.ask(room, {"op": "probe", "point": [0, 0.61, 2], "normal": [0, 1, 0]},
                                      {"op": "probe", "point": [102, 0.61, 0], "normal": [0, 1, 0], "spawn": spawn},
                                      {"op": "light", "origin": [102, 1, 0], "direction": [0, -1, 0], "spawn": spawn})
        self.assertGreater(wanted["irradiance"][0], 1)
        self.assertClose([probe["irradiance"], top["irradiance"]], [wanted["irradiance"]] * 2, 0.01)

    def test_a_prop_brings_its_lamp_but_not_its_sun(self):
        room = self.build(dict(self.LAMP, candela=0.001))
        lights = [dict(self.LAMP, position=[0, 1, 0]), {"type": "sun", "direction": [0, -1, 0], "lux": 1e5}]
        self.compile({"inputs": ["crate.obj"], "light": {"lights": lights}}, "--preset", "prop", out="torch.spk")
        view = dict(self.ABOVE, eye=[3, 1, 0.001], target=[3, 0, 0], fov=2, spawn=[{"pack": "torch.spk", "position": [3, 1, 2]}])
        ((floor, _),) = self.render(room, view)
        self.assertClose(floor.mean(), 100 * 2 / 8 ** 1.5, 0.3)

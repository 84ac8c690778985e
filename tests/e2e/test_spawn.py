"""The key `spawn`: other packs in the world of a question or a view."""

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

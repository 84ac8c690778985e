"""Volume trees, from the setting to the stored volumes and the question `pairs`."""

from pathlib import Path

import numpy as np
from second_reader import Pack
from support import GEOMETRY_ONLY, ProgramTest, box, json_lines, write_obj

PAIRS = {"op": "pairs", "a": "A-dyn", "b": "B-dyn"}


def girders(seed):
    """Side by side along a diagonal, each a little askew."""
    random = np.random.default_rng(seed)
    beam = box((-2, 0, 0), (2, 0.05, 0.05))
    turn = np.array([[2, 2, 1], [-2, 1, 2], [1, -2, 2]]) / 3
    return np.concatenate([(beam + (0, y, z)) @ (turn + random.normal(0, 0.01, (3, 3)))
                           for y in np.arange(5) / 4 for z in np.arange(5) / 4])


class VolumeTrees(ProgramTest):
    def build(self, volume, *flags):
        model = write_obj("a.obj", {"A-dyn": girders(1), "B-dyn": girders(2), "Still": girders(3),
                                    "Crate-dyn": box((0, 0, 0), (1, 1, 1))})
        return self.compile(model, *GEOMETRY_ONLY, "--set", f"trees.volume={volume}", *flags)

    def test_every_kind_holds_its_triangles_and_finds_the_same_pairs(self):
        answers = []
        for volume in "box", "sphere", "obb", "kdop":
            pack = self.build(volume)
            self.assertEqual(self.facts(pack)["volume_trees"],
                             {kind: 3 * (kind == volume) for kind in ("sphere", "obb", "kdop")})
            excesses = list(Pack(Path(pack).read_bytes()).volume_excesses())
            self.assertEqual(bool(excesses), volume != "box")
            self.assertTrue(all(-1e-3 < excess <= 0 for excess in excesses))
            answers.append(self.ask(pack, PAIRS, {**PAIRS, "b": "Still"}))
        self.assertGreater(min(answer["pairs"] for answer in answers[0]), 100)
        self.assertEqual(answers, answers[:1] * 4)

    def test_auto_gives_girders_a_tree_and_a_crate_none_on_any_thread_count(self):
        self.assertEqual(sum(self.facts(self.build("auto"))["volume_trees"].values()), 2)
        self.assertEqual(*(Path(self.build("auto", "-j", count)).read_bytes() for count in (1, 3)))

    def test_mistakes_are_named(self):
        pack = self.build("box")
        self.assertIn("kdop", self.call("scenec", "a.obj", "--set", "trees.volume=dop", status=2).stderr)
        for wrong, said in ({"b": "B-dym"}, "B-dyn"), ({"b": "A-dyn"}, "different"), ({"a": 1}, "name of a node"):
            done = self.call("scenedump", pack, "--query", stdin=json_lines([{**PAIRS, **wrong}]), status=None)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(said, done.stderr)

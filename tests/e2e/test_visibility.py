"""pvsgen, and what scenedump and sceneview make of its work."""

from pathlib import Path

import numpy as np

from support import ProgramTest, box, write_obj

DEFAULTS = ("--no-light", "--no-lod")
FLAGS = (*DEFAULTS, "--set", "vis.smallest_hole=0.5")
EYE = [2, 1.5, 2]


def rooms(gap, **more):
    """Two rooms, with a gap in the wall between them and 1,200 triangles at the far end."""
    crates = [box((11, y / 4, z / 4), (11.2, y / 4 + 0.2, z / 4 + 0.2)) for y in range(10) for z in range(3, 13)]
    return write_obj("rooms.obj", {"Shell": box((0, 0, 0), (12, 3, 4))[:, ::-1],
                                   "Left": box((6, -1, -1), (6.3, 4, 2 - gap / 2)),
                                   "Right": box((6, -1, 2 + gap / 2), (6.3, 4, 5)),
                                   "Crates": np.concatenate(crates), **more})


class Visibility(ProgramTest):
    def visible(self, pack, cull, **more):
        return self.ask(pack, {"op": "visible", "eye": EYE, "cull": cull, **more})[0]["triangles"]

    def test_pvsgen_makes_the_pack_that_scenec_would(self):
        direct = self.compile(rooms(0), *FLAGS)
        bare = self.compile("rooms.obj", *FLAGS, "--no-vis", out="bare.spk")
        self.assertEqual(self.visible(bare, "pvs"), self.facts(bare)["triangles"])
        self.call("pvsgen", bare, "-o", "later.spk")
        self.assertEqual(Path("later.spk").read_bytes(), Path(direct).read_bytes())
        self.assertLess(self.visible(direct, "pvs"), 100)

    def test_a_closed_door_hides_the_next_room_from_portals_only(self):
        pack = self.compile(rooms(1.2, **{"Gate-door": box((6.1, -1, 1), (6.2, 4, 3))}), *FLAGS)
        self.assertGreater(self.facts(pack)["visibility"]["door_portals"], 0)
        self.assertGreater(self.visible(pack, "portals"), 1000)
        self.assertGreater(self.visible(pack, "pvs", closed=["Gate-door"]), 1000)
        self.assertLess(self.visible(pack, "portals", closed=["Gate-door"]), 100)

    def test_culling_changes_no_pixel_behind_a_slit(self):
        view = {"eye": EYE, "target": [12, 1.5, 2], "fov": 2, "size": [96, 96], "mode": "depth"}
        pack = self.compile(rooms(0.005), *DEFAULTS)
        whole, *culled = self.render(pack, *({**view, "cull": cull} for cull in ("none", "pvs", "portals", "all")))
        self.assertGreater(whole[0].max(), 8)
        for picture, _ in culled:
            self.assertClose(picture, whole[0])

    def test_the_check_fails_a_leaky_pack_and_names_the_cure(self):
        pack = self.compile(rooms(0.006), *FLAGS)
        failed = self.call("pvsgen", "--check", pack, "--eyes", 20, status=1)
        self.assertIn("error[lost-pixels]", failed.stderr)
        self.assertRegex(failed.stdout, r"narrow gaps: [1-9][\d,]* lost, as from")
        self.call("pvsgen", pack, "-o", pack, "--set", "vis.smallest_hole=" + failed.stderr.split()[-1])
        self.assertIn("narrow gaps: 0 lost", self.call("pvsgen", "--check", pack, "--eyes", 20).stdout)

    def test_mistakes_are_explained(self):
        pack = self.compile(rooms(0), *FLAGS, "--no-vis")
        self.assertIn("no-visibility", self.call("pvsgen", "--check", pack).stderr)
        self.call("pvsgen", "--check", pack, "-o", "out.spk", status=2)
        asked = self.call("scenedump", pack, "--query", stdin='{"op":"visible","eye":[0,0,0],"cull":"x"}\n', status=None)
        self.assertNotEqual(asked.returncode, 0)
        self.assertIn('"pvs" or "portals"', asked.stderr)

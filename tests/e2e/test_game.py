"""The question `walk` among movers and triggers, the sample game, and the sample that finds paths."""

import re
import subprocess
import unittest

from support import BUILD, GEOMETRY_ONLY, ProgramTest, box, write_obj

ROUGH = ("--werror", "--no-vis", "--no-lod", "--preset", "draft", "--set", "light.samples=2",
         "--set", "light.probe_budget=2000", "--set", "light.texels_per_metre=auto", "--set", "light.texel_budget=8000",
         "--set", "reflections.enabled=false")
FLOOR = box((-30, -1, -30), (30, 0, 30))


class Walk(ProgramTest):
    def level(self, objects, *flags):
        return self.compile(write_obj("a.obj", {name: (shape, "Grey") for name, shape in objects.items()},
                                      {"Grey": "Kd 0.5 0.5 0.5"}), *(flags or GEOMETRY_ONLY))

    def test_it_rides_is_crushed_and_then_finds_the_movers_back_in_place(self):
        pack = self.level({"Floor": FLOOR, "Raft-dyn": box((-1, 0, -1), (1, 0.5, 1)),
                           "Roof": box((5, 3, -9), (9, 3.1, 9))})
        walk = {"op": "walk", "position": [0, 0.5, 0], "velocity": [0, 0, 0], "ticks": 120}
        ride, crush, rest = self.ask(pack, dict(walk, moving={"Raft-dyn": [-2, 1, 0.5]}),
                                     dict(walk, moving={"Raft-dyn": [4, 0.4, 0]}), walk)
        self.assertClose(ride["position"], [-4, 2.5, 1], 0.002)
        self.assertEqual((ride["crushed"], ride["touching"]), (False, ["Raft-dyn"]))
        self.assertTrue(crush["crushed"])
        self.assertClose(crush["position"][1], 1.2, 0.002)
        self.assertClose(rest["position"], [0, 0.5, 0], 0.002)

    def test_triggers_come_in_the_order_entered_and_stop_nothing(self):
        pack = self.level({"Floor": FLOOR, "Far-trigger": box((9.3, 0, -1), (9.31, 2, 1)),
                           "Near-trigger": box((9, 0, -1), (9.01, 2, 1)), "All-trigger": box((-9, -5, -9), (5, 9, 9))})
        walk, ray = self.ask(pack, {"op": "walk", "position": [0, 0, 0], "velocity": [600, 0, 0], "ticks": 2},
                             {"op": "ray", "origin": [0, 1, 0], "direction": [1, 0, 0]})
        self.assertEqual(walk["triggers"], ["All-trigger", "Near-trigger", "Far-trigger"])
        self.assertClose(walk["position"][0], 20, 0.01)
        self.assertFalse(ray["hit"])
        self.assertEqual(self.facts(pack)["triggers"], 3)

    def test_a_huge_trigger_changes_no_light(self):
        objects = {"Floor": box((-3, -1, -3), (3, 0, 3)), "Wall": box((0, 0, -2), (0.2, 2, 2))}
        questions = [{"op": "light", "origin": [x, 1, 0], "direction": [0, -1, 0]} for x in (-0.5, 0.7)]
        questions.append({"op": "probe", "point": [1, 1, 0], "normal": [0, 1, 0]})
        plain, marked = (self.ask(self.level(objects | more, "--preset", "draft", "--no-vis"), *questions)
                         for more in ({}, {"Pit-trigger": box((-900, -500, -900), (900, 50, 900))}))
        for a, b in zip(plain, marked):
            self.assertClose(b["irradiance"], a["irradiance"], 0.05 * max(a["irradiance"]))

    def test_a_mover_that_is_not_there_is_named(self):
        pack = self.level({"Floor": FLOOR, "Raft-dyn": box((-1, 0, -1), (1, 0.5, 1))})
        done = subprocess.run(
            [BUILD / "bin/scenedump", pack, "--query"], capture_output=True, text=True,
            input='{"op":"walk","position":[0,0,0],"velocity":[0,0,0],"ticks":1,"moving":{"Raft-dym":[0,1,0]}}\n')
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "no movable node is called 'Raft-dym'.*Raft-dyn")


class Samples(ProgramTest):
    def test_the_game_plays_through_and_recast_finds_the_door(self):
        packs = [self.compile(BUILD / f"demo/{name}.json", *ROUGH, out=f"{name}.spk") for name in ("game", "pavilion")]
        said = subprocess.check_output([BUILD / "samples/game", *packs, "--headless"], text=True, timeout=120)
        self.assertEqual(re.sub(r"\d+ lux", "N lux", said).splitlines(), [
            "the door opens", "the lamps go off, and leave N lux", "the lamps go on, and leave N lux", "a crate flies",
            "entered Garden-trigger", "entered Goal-trigger", "the first crate lies 0.0 m up",
            "the player ends 5.9 m up"])
        off, on = map(int, re.findall(r"(\d+) lux", said))
        self.assertGreater(on, off)

        said = subprocess.check_output([BUILD / "samples/navigate", packs[0], "Spawn", "Study"], text=True, timeout=120)
        self.assertRegex(said, r"^doors closed: there is no way\ndoors open: arrived at \(9\.\d, 0\.0, 2\.\d\)")


if __name__ == "__main__":
    unittest.main()

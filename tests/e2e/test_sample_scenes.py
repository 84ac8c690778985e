"""The demo house and the outdoor valley compile without a warning, and show what they are for."""

import subprocess

import numpy as np

from support import BUILD, ProgramTest

ROUGH = ("--werror", "--no-vis", "--preset", "draft", "--set", "light.samples=2", "--set", "light.probe_budget=64",
         "--set", "light.texels_per_metre=auto", "--set", "light.texel_budget=10000")


class SampleScenes(ProgramTest):
    def test_the_house_is_sunlit_and_its_stairs_can_be_climbed(self):
        pack = self.compile(BUILD / "demo/house.json", *ROUGH)
        sunny, shaded, climb = self.ask(
            pack, {"op": "light", "origin": [3.7, 1, 2.6], "direction": [0, -1, 0]},
            {"op": "light", "origin": [9, 1, 6], "direction": [0, -1, 0]},
            {"op": "walk", "position": [1, 0.1, 6.3], "velocity": [2, 0, 0], "ticks": 300})
        self.assertGreater(sunny["irradiance"][0], 5 * shaded["irradiance"][0])
        self.assertClose(climb["position"][1], 2.8, 0.02)

        self.assertEqual([group["name"] for group in self.facts(pack)["light_groups"]],
                         ["day", "evening", "hall", "night", "store", "study", "torch", "upstairs"])
        under_the_lamp = {"op": "light", "origin": [3.4, 1, 4.2], "direction": [0, -1, 0], "hour": 23}
        on, off = self.ask(pack, under_the_lamp, dict(under_the_lamp, groups={"hall": 0}))
        self.assertGreater(on["irradiance"][0], 3 * off["irradiance"][0])

        said = subprocess.run([BUILD / "samples/collision", pack, "Spawn"], capture_output=True, text=True, check=True)
        self.assertEqual(said.stdout, "at x = 3.5, on Floor (stone)\nHallWall is 4.5 m ahead\na ball flies 4.3 m\n")

    def test_the_valley_has_a_fire_that_repeats_at_the_same_time(self):
        pack = self.compile(BUILD / "demo/valley.json", *ROUGH)
        view = {"eye": [511, 20.6, 514], "target": [511, 20.5, 511], "size": [48, 48], "fov": 30}
        first, later, again = (picture for picture, _ in self.render(pack, *(dict(view, time=t) for t in (1, 2.3, 1))))
        np.testing.assert_array_equal(first, again)
        self.assertFalse(np.array_equal(first, later))
        flame, grass = first[24, 24], first[40, 2]
        self.assertGreater(flame[0], 3 * grass[0])
        self.assertEqual(self.facts(pack)["fog"], "height")

        meadow = {"op": "light", "origin": [530, 60, 520], "direction": [0, -1, 0]}
        dawn, noon, night = (a["irradiance"][1] for a in self.ask(pack, *(dict(meadow, hour=h) for h in (6, 12, 0))))
        self.assertTrue(noon > 3 * dawn and dawn > 10 * night > 0, (dawn, noon, night))

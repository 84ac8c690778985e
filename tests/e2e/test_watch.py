"""The previews of a watch, and edits during a bake."""

import json
import subprocess
import time
from pathlib import Path

from support import BUILD, ProgramTest, box, write_obj

ENDLESS = {"samples": 65536, "texels_per_metre": 60, "bounces": 64}  # hours, unless it is cancelled
QUICK = {"samples": 8, "texels_per_metre": 2, "probe_budget": 8}


def save_level(light, height=3, name="level"):
    write_obj(f"{name}.obj", {"Room": box((0, 0, 0), (4, height, 4))[:, ::-1]})
    lamp = {"type": "point", "position": [2, 2, 2], "candela": 50}
    Path("next").write_text(json.dumps({"inputs": [f"{name}.obj"], "light": {"lights": [lamp], **light}}))
    return Path("next").replace(f"{name}.json")


class Watch(ProgramTest):
    def watch(self, *arguments):
        self.watcher = self.enterContext(subprocess.Popen(
            ["timeout", "280", BUILD / "bin/scenec", *arguments, "--no-vis", "--watch"], stderr=subprocess.PIPE, text=True))
        self.addCleanup(self.watcher.terminate)

    def until(self, words):
        said = ""
        while words not in said:
            line = self.watcher.stderr.readline()
            self.assertTrue(line, said)
            said += line
        return said

    def assertClean(self, pack, scene):
        self.assertEqual(Path(pack).read_bytes(), Path(self.compile(scene, "--no-vis")).read_bytes())

    def test_a_slow_bake_is_previewed_and_an_edit_cancels_it(self):
        level = save_level(ENDLESS)
        self.watch(level, "--depfile", "level.d")
        self.until("a rough preview")
        self.assertEqual(self.facts("level.spk")["bounds"][1], [4, 3, 4])
        lux, = self.ask("level.spk", {"op": "light", "origin": [2, 1, 2], "direction": [0, -1, 0]})
        self.assertGreater(min(lux["irradiance"]), 50 / 2**2)

        save_level(QUICK, height=5)
        self.assertNotIn("error", self.until("starting again"))
        self.until("watching")
        self.assertClean("level.spk", level)
        self.assertIn("level.obj", Path("level.d").read_text())

    def test_an_edit_cancels_a_bake_in_a_batch(self):
        slow, quick = save_level(ENDLESS, name="slow"), save_level(QUICK, name="quick")
        self.watch(quick, slow, "-o", "packs/", "-j", "2")
        self.until("quick.spk")
        while not Path("packs/slow.spk").exists():
            self.assertIsNone(self.watcher.poll())
            time.sleep(0.05)
        save_level(QUICK, name="slow")
        self.assertNotIn("failed", self.until("1 of 1 built"))
        self.assertClean("packs/slow.spk", slow)

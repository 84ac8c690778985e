"""When any one allocation fails, in our code or a library's, a tool either writes the right bytes or
says what went wrong and leaves the previous output whole."""

import os
import re
import unittest
from pathlib import Path

from support import BUILD, ROOT, SANITIZED, ProgramTest

GOLDEN = ROOT / "tests/golden"
TRIES_PER_CALLER = int(os.environ.get("SCENEPACK_ALLOCATION_TRIES", "3"))


@unittest.skipIf(SANITIZED, "the sanitizer has its own malloc")
class FailedAllocations(ProgramTest):
    def attempt(self, number, command):
        self.output.write_bytes(b"previous")
        shim = {"LD_PRELOAD": str(BUILD / "tests/failing_malloc.so"), "FAIL_ALLOCATION": str(number)}
        return self.call(*command, status=None, env=os.environ | shim)

    def check(self, output, *command):
        self.output = Path(output)
        sound = self.attempt(0, command)
        self.assertEqual(sound.returncode, 0)
        wanted, files = self.output.read_bytes(), sorted(os.listdir())

        callers = {}
        for number, caller in enumerate(re.findall(r"allocation by (\w+)", sound.stderr), 1):
            callers.setdefault(caller, []).append(number)
        failures = 0
        for numbers in callers.values():
            spread = {numbers[(len(numbers) - 1) * i // (TRIES_PER_CALLER - 1)] for i in range(TRIES_PER_CALLER)}
            for number in sorted(spread):
                done = self.attempt(number, command)
                failures += done.returncode != 0
                with self.subTest(allocation=number, said=done.stderr[-300:]):
                    self.assertIn(done.returncode, (0, 1, 3))
                    self.assertTrue(self.output.read_bytes() == (b"previous" if done.returncode else wanted))
                    self.assertEqual(sorted(os.listdir()), files)
                    if done.returncode:
                        self.assertRegex(done.stderr, r"error\[.*memory")
        self.assertGreater(failures, 0)

    def test_scenec_leaves_the_previous_pack_whole(self):
        for scene in "house", "hills":
            self.check("a.spk", "scenec", GOLDEN / f"scenes/{scene}.json", "-o", "a.spk", "-j", 1, "--quiet",
                       "--set", "light.samples=1")

    def test_lodgen_leaves_the_previous_pack_whole(self):
        self.check("a.spk", "lodgen", GOLDEN / "house.spk", "-o", "a.spk", "-j", 1, "--quiet")

    def test_pvsgen_leaves_the_previous_pack_whole(self):
        self.check("a.spk", "pvsgen", GOLDEN / "house.spk", "-o", "a.spk", "-j", 1, "--quiet")

    def test_scenedump_leaves_the_previous_export_whole(self):
        self.check("a.glb", "scenedump", GOLDEN / "prop.spk", "--export", "a.glb", "--force")

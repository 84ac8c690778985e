"""scenec as part of a larger build: the cache, shards, batches, depfiles, budgets and watching."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np

from support import BUILD, GEOMETRY_ONLY, ProgramTest, box, write_obj, write_png

CUBE = box((0, 0, 0), (1, 1, 1))
QUICK = ("--preset", "draft", "--set", 'light={"texels_per_metre":2,"samples":4,"probe_spacing":2}',
         "--set", "vis.smallest_hole=0.5")

# Quick steps that are never cached.
PASSES = {"import", "settings", "terrain node", "rules", "hulls", "lamps", "sprites", "weld", "cut", "terrain light", "effects",
          "terrain", "probe requests", "light groups"}


def write_level(folder=".", lamp=(2, 2, 2)):
    write_obj(f"{folder}/room.obj", {"Room": (box((0, 0, 0), (4, 3, 4))[:, ::-1], "Paint"), "Box": (CUBE + 0.5, "Paint")},
              {"Paint": "Kd 0.5 0.5 0.5\nmap_Kd paint.png"})
    write_png(f"{folder}/paint.png", np.full((4, 4, 3), 200, np.uint8))
    Path(folder, "level.json").write_text(json.dumps(
        {"inputs": ["room.obj"], "light": {"lights": [{"type": "point", "position": lamp, "candela": 10}]}}))
    return f"{folder}/level.json"


def entries():
    return [path for path in Path("cache").rglob("*") if path.is_file()]


class PipelineTest(ProgramTest):
    def packed(self, source, *flags):
        return Path(self.compile(source, *QUICK, "--report", "report.json", *flags)).read_bytes()

    def report(self):
        return json.loads(Path("report.json").read_text())["assets"]

    def redone(self, source, *flags):
        """The stages that a build with the cache has to run. Its pack must be that of a plain one."""
        plain = self.packed(source, *flags)
        self.assertEqual(self.packed(source, "--cache", "cache", *flags), plain)
        return {stage["name"] for stage in self.report()[0]["stages"] if not stage["cached"]} - PASSES


class Cache(PipelineTest):
    def test_only_what_a_change_reaches_is_redone(self):
        scene = write_level()
        self.assertLessEqual({"unwrap", "light", "lod", "vis"}, self.redone(scene))
        self.assertEqual(self.redone(scene), set())
        self.assertTrue(self.report()[0]["cached"])
        self.assertEqual(self.redone(write_level(lamp=(3, 2, 2))), {"reflections", "light"})
        self.assertEqual(self.redone(scene, "--set", "lod.ratios=[0.7]"), {"lod"})
        self.assertEqual(self.redone(write_level("elsewhere")), set())

        old = os.stat("paint.png")
        write_png("paint.png", np.full((4, 4, 3), 100, np.uint8))
        os.utime("paint.png", ns=(old.st_atime_ns, old.st_mtime_ns))
        self.assertEqual(self.redone(scene), {"textures", "gloss", "reflections", "light"})

    def test_warnings_are_replayed_and_a_late_texture_is_found(self):
        scene = write_level()
        os.rename("paint.png", "spare")
        for _ in "cold", "warm":
            self.assertIn("paint.png", self.call("scenec", scene, *GEOMETRY_ONLY, "--cache", "cache", "--werror", status=1).stderr)
        self.assertFalse(Path("level.spk").exists())
        os.rename("spare", "paint.png")
        self.call("scenec", scene, *GEOMETRY_ONLY, "--cache", "cache", "--werror")

    def test_damaged_entries_are_rebuilt(self):
        scene = write_level()
        wanted = self.packed(scene, "--cache", "cache")
        for i, path in enumerate(entries()):
            data = path.read_bytes()
            path.write_bytes([b"", data[:-1], bytes([data[0] ^ 1]) + data[1:]][i % 3])
        self.assertEqual(self.packed(scene, "--cache", "cache"), wanted)
        self.assertFalse(any(stage["cached"] for stage in self.report()[0]["stages"]))

    def test_a_cap_drops_the_oldest_entries_and_no_other_file(self):
        self.packed(write_obj("a.obj", {"A": CUBE}), *GEOMETRY_ONLY, "--cache", "cache")
        size = sum(path.stat().st_size for path in entries())
        for path in entries():
            os.utime(path, (1, 1))
        Path("cache/notes.txt").touch()
        flags = (write_obj("b.obj", {"A": CUBE * 2}), *GEOMETRY_ONLY, "--cache", "cache", "--cache-size", 1.2 * size / 1e6)
        self.packed(*flags)
        self.assertLessEqual(sum(path.stat().st_size for path in entries()), 1.2 * size)
        self.assertTrue(Path("cache/notes.txt").exists())
        self.packed(*flags)
        self.assertTrue(self.report()[0]["cached"])

    def test_an_unwritable_cache_warns_but_fails_a_shard(self):
        Path("cache").touch()
        self.assertIn("cache-unwritable", self.call("scenec", write_level(), *GEOMETRY_ONLY, "--cache", "cache").stderr)
        self.call("scenec", write_level(), *GEOMETRY_ONLY, "--cache", "cache", "--shard", "1/2", status=3)

    def test_shards_with_one_lost_give_the_bytes_of_a_single_run(self):
        scene = write_level()
        for shard in "3/3", "1/3":
            self.compile(scene, *QUICK, "--cache", "cache", "--shard", shard)
        self.assertFalse(Path("scene.spk").exists())
        self.assertEqual(self.packed(scene, "--cache", "cache", "-j", 3), self.packed(scene, "-j", 1))

    def test_lodgen_and_pvsgen_finish_a_pack_as_scenec_would(self):
        wanted = self.packed(write_level())
        self.packed(write_level(), "--no-lod", "--no-vis")
        for program in "lodgen", "pvsgen":
            self.call(program, "scene.spk", "-o", "scene.spk")
        self.assertEqual(Path("scene.spk").read_bytes(), wanted)
        self.assertIn("only lod.*", self.call("lodgen", "scene.spk", "-o", "b.spk", "--set", "light.samples=1", status=2).stderr)


class Batches(PipelineTest):
    def test_a_folder_keeps_its_tree_and_goes_on_past_a_failure(self):
        for name in "b", "town/b", ".hidden/c":
            write_obj(f"art/{name}.obj", {"A": (CUBE, "M")}, {"M": "Kd 1 1 1"})
        Path("art/a.glb").write_text("broken")
        Path("art/town/up").symlink_to("..")
        flags = ("art", "-o", "packs", "--preset", "prop", "--report", "report.json")
        self.assertIn("2 not started", self.call("scenec", *flags, "-j", 1, status=1).stderr)
        said = self.call("scenec", *flags, "--keep-going", status=1).stderr
        self.assertRegex(said, r"2 of 3 built.*\n  failed: art/a.glb\n")
        self.assertEqual(sorted(map(str, Path("packs").rglob("*.*"))), ["packs/b.spk", "packs/town/b.spk"])
        self.assertEqual([(asset["status"], asset["triangles"]) for asset in self.report()], [(1, 0), (0, 12), (0, 12)])

    def test_a_killed_build_costs_only_its_own_asset(self):
        for i in range(16):
            write_obj(f"art/{i:02}.obj", {"A": CUBE})
        write_obj("art/00.obj", {f"A{i}": CUBE + i for i in range(200)})
        os.mkdir("packs")
        os.mkfifo("packs/00.spk")  # too small for that pack, so its build waits here
        batch = self.enterContext(subprocess.Popen(
            [BUILD / "bin/scenec", "art", "-o", "packs", "--preset", "prop", "-j1", "--keep-going"],
            stderr=subprocess.PIPE, text=True))
        with open("packs/00.spk", "rb"):
            child = Path(f"/proc/{batch.pid}/task/{batch.pid}/children").read_text()
            os.kill(int(child), signal.SIGKILL)
            said = batch.communicate()[1]
        self.assertEqual(batch.returncode, 4)
        self.assertRegex(said, r"(?s)art/00.obj: error\[internal\].*15 of 16 built")

    def test_two_inputs_for_one_pack_are_refused(self):
        inputs = [write_obj(f"{folder}/a.obj", {"A": CUBE}) for folder in "xy"]
        self.assertIn("x/a.obj and y/a.obj", self.call("scenec", *inputs, "-o", "packs/", status=2).stderr)


class Outputs(PipelineTest):
    def test_make_follows_the_depfile_through_awkward_paths(self):
        scene = write_level("my art #1 $x")
        self.compile(scene, *GEOMETRY_ONLY, "--cache", "cache")
        self.compile(scene, *GEOMETRY_ONLY, "--cache", "cache", "--depfile", "pack.d")
        Path("Makefile").write_text("scene.spk:\n\ttrue\ninclude pack.d\n")

        def stale():
            return subprocess.run(["make", "-q"], env={"PATH": os.environ["PATH"]}, check=False).returncode
        self.assertEqual(stale(), 0)
        for name in "room.obj", "room.mtl", "paint.png", "level.json":
            path = Path(scene).with_name(name)
            os.utime(path, (Path("scene.spk").stat().st_mtime + 0.01,) * 2)
            self.assertEqual(stale(), 1, name)
            os.utime(path, (1, 1))
        path.unlink()
        self.assertEqual(stale(), 1)

    def test_budgets_fail_the_build_and_write_no_pack(self):
        scene = write_level()
        self.packed(scene, "--cache", "cache", "--set", 'budgets={"triangles":24,"visible_triangles":24,"pack_megabytes":9}')
        for budget in "triangles=23", "visible_triangles=5", "pack_megabytes=0.001":
            said = self.call("scenec", scene, *QUICK, "--cache", "cache", "--set", f"budgets.{budget}", status=1).stderr
            self.assertIn(f"over budgets.{budget.partition('=')[0]}", said)
        self.assertFalse(Path("level.spk").exists())

    def test_the_triangle_budget_counts_one_child_of_a_switch(self):
        write_obj("a.obj", {"Whole": CUBE, "Broken": CUBE + 2})
        Path("a.json").write_text(json.dumps({"inputs": [{"path": "a.obj", "name": "Crate"}], "budgets": {"triangles": 12},
                                              "rules": [{"node": "Crate", "switch": True}]}))
        self.assertEqual(self.facts(self.compile("a.json"))["triangles"], 12)

    def test_a_full_disk_leaves_the_previous_pack_and_no_litter(self):
        Path("a.spk").write_text("previous")
        self.call("scenec", write_obj("a.obj", {"A": CUBE}), *GEOMETRY_ONLY, status=3,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.assertEqual(Path("a.spk").read_text(), "previous")
        self.assertEqual(sorted(os.listdir()), ["a.obj", "a.spk"])

    def test_watch_builds_what_changed_and_outlives_an_error(self):
        for name in "ab":
            write_obj(f"art/{name}.obj", {"A": CUBE})
        watcher = self.enterContext(subprocess.Popen(
            ["timeout", "120", BUILD / "bin/scenec", "art", "-o", "packs/", "--preset", "prop", "--watch"],
            stderr=subprocess.PIPE, text=True))
        self.addCleanup(watcher.terminate)

        def next_round():
            said = ""
            while "watching" not in (line := watcher.stderr.readline()):
                self.assertTrue(line, said)
                said += line
            return said
        self.assertIn("2 of 2 built", next_round())
        Path("art/a.obj").write_text("")
        self.assertIn("0 of 1 built", next_round())
        write_obj("a.obj", {"A": CUBE * 2}).replace("art/a.obj")
        self.assertIn("1 of 1 built", next_round())
        self.assertEqual(self.facts("packs/a.spk")["bounds"][1], [2, 2, 2])
        write_obj("c.obj", {"A": CUBE}).replace("art/c.obj")
        self.assertRegex(next_round(), r"packs/c.spk.*\n1 of 1 built")

"""The Windows programs under Wine, beside this system's build. `run` sets the scene."""

import contextlib
import json
import os
import re
import shutil
import signal
import struct
import subprocess
import time
import unittest
from pathlib import Path

import numpy as np

from support import BUILD, GEOMETRY_ONLY, ROOT, ProgramTest, box, read_pfm, write_obj, write_png

NATIVE = Path(os.environ["SCENEPACK_NATIVE_BUILD"]) / "bin"
WINE = BUILD / "bin"
PREFIX = Path(os.environ["WINEPREFIX"])
UNPACKED = next(PREFIX.glob("drive_c/scenepack-*"))
GOLDEN = ROOT / "tests/golden/scenes"

# The end-to-end tests of what is the same on every system.
SHARED = ["test_collada", "test_exporter_habits", "test_images", "test_tags"]


def load_tests(loader, tests, _pattern):
    return unittest.TestSuite([tests, loader.loadTestsFromNames(SHARED)])


def native(program, *arguments):
    return subprocess.run([NATIVE / program, *map(str, arguments)], check=True, capture_output=True, text=True)


def on_drive(path):
    return "Z:" + str(Path(path).absolute()).replace("/", "\\")


def write_crate(path, texture=None):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_obj(path, {"Crate": (box((0, 0, 0), (1, 1, 1)), "wood")}, {"wood": f"map_Kd {texture}" if texture else "Kd 1 0 0"})


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return found


def workers_here():
    """The workers that were started from the test's folder, which nothing else uses."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").resolve() == Path.cwd() and b"--worker" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
    return found


class TheZip(ProgramTest):
    def test_it_is_small_and_needs_only_the_systems_libraries(self):
        programs = sorted(UNPACKED.glob("bin/*"))
        self.assertEqual([path.stem for path in programs if path.suffix == ".exe"],
                         ["lodgen", "pvsgen", "scenec", "scenedump", "sceneview"])
        listing = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", *programs], text=True)
        needed = set(re.findall(r"dll name: (\S+)\.dll", listing.lower()))
        self.assertLessEqual(needed - {path.stem for path in programs},
                             {"kernel32", "msvcrt", "user32", "gdi32", "shell32", "shlwapi"})
        self.assertLess(next(NATIVE.parent.glob("scenepack-*-windows.zip")).stat().st_size, 30e6)
        self.assertTrue((UNPACKED / "licences/assimp.txt").is_file() and (UNPACKED / "docs/windows.md").is_file())

    def test_a_program_links_with_its_dll_and_maps_a_long_path(self):
        subprocess.run(["x86_64-w64-mingw32-gcc-posix", f"-I{UNPACKED}/include", ROOT / "samples/cmake/drop.c",
                        UNPACKED / "lib/scenepack.lib", "-o", "drop.exe"], check=True)
        shutil.copy(UNPACKED / "bin/scenepack.dll", ".")
        pack = Path("deep" * 40, "down" * 40, "level.spk")
        native("scenec", ROOT / "samples/cmake/assets/level.json", "-o", pack, *GEOMETRY_ONLY)
        done = subprocess.run(["wine", "drop.exe", pack], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_runtime_is_clean_under_microsofts_rules(self):
        # MinGW's windows.h is written for GCC, so the one file that includes it keeps GCC's words.
        sources = [path for path in (ROOT / "runtime/core").rglob("*.c") if path.name != "map.c"]
        for more in sources, ["/clang:-fgnuc-version=12", ROOT / "runtime/core/pack/map.c"]:
            done = subprocess.run(["clang", "--driver-mode=cl", "--target=x86_64-pc-windows-msvc", "/std:c11", "/W4", "/WX",
                                   "/Zs", "-Wgnu", "-Wpedantic", "/imsvc", "/usr/share/mingw-w64/include", f"-I{ROOT}",
                                   f"-I{ROOT}/runtime/include", *[word for word in more if isinstance(word, str)], "--",
                                   *[path for path in more if isinstance(path, Path)]], capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stderr)


class SameBytes(ProgramTest):
    def assertSameFiles(self, a, b):
        files = [{path.relative_to(top): path.read_bytes() for path in Path(top).rglob("*.spk")} for top in (a, b)]
        self.assertTrue(files[0])
        self.assertEqual([name for name in {*files[0], *files[1]} if files[0].get(name) != files[1].get(name)], [])

    def test_the_golden_scenes(self):
        scenes = sorted(GOLDEN.glob("*.json"))
        native("scenec", *scenes, "-o", "native/")
        self.call("scenec", *map(on_drive, scenes), "-o", "windows\\")
        self.assertSameFiles("native", "windows")

    def test_shards_baked_half_on_each_system(self):
        scene = GOLDEN / "house.json", "--set", "light.texels_per_metre=8"  # enough work to share
        native("scenec", *scene, "-o", "whole/")
        native("scenec", *scene, "--cache", "cache", "--shard", "1/2")
        alone = set(Path("cache").glob("*/*"))
        self.call("scenec", *scene, "--cache", "cache", "--shard", "2/2")
        native("scenec", *scene, "--cache", "check", "--shard", "1/2")
        native("scenec", *scene, "--cache", "check", "--shard", "2/2")
        # The same names are the same keys: neither system has had to redo the other's share.
        self.assertGreater(len(set(Path("cache").glob("*/*"))), len(alone))
        self.assertEqual(len(list(Path("cache").glob("*/*"))), len(list(Path("check").glob("*/*"))))
        native("scenec", *scene, "--cache", "cache", "-o", "joined/")
        self.assertSameFiles("whole", "joined")

    def test_a_texture_whose_name_differs_in_case(self):
        write_crate("art/crate.obj", "MAPS\\wood.PNG")
        Path("art/Maps").mkdir()
        write_png("art/Maps/Wood.png", np.full((4, 4, 3), 99, np.uint8))
        native("scenec", "art/crate.obj", "-o", "native/", *GEOMETRY_ONLY)
        self.call("scenec", "art\\crate.obj", "-o", "windows/", "--werror", *GEOMETRY_ONLY)
        self.assertSameFiles("native", "windows")

    def test_lodgen_pvsgen_and_the_download(self):
        native("scenec", GOLDEN / "house.json", "-o", "house.spk", "--no-lod", "--no-vis")
        for folder, run in ("native", native), ("windows", self.call):
            run("lodgen", "house.spk", "-o", f"{folder}/a.spk")
            run("pvsgen", "house.spk", "-o", f"{folder}/b.spk")
            run("scenedump", "house.spk", "--export", f"{folder}.spkz")
        native("scenedump", "windows.spkz", "--export", "native/c.spk")
        self.call("scenedump", "native.spkz", "--export", "windows/c.spk")
        self.assertSameFiles("native", "windows")


class Habits(ProgramTest):
    def test_names_in_any_script_and_paths_of_any_length(self):
        folder = Path("модели 模型 🧱", "a" * 150, "b" * 150)
        write_crate(folder / "ящик.obj", "дерево.png")
        write_png(folder / "дерево.png", np.full((4, 4, 3), 99, np.uint8))
        done = self.call("scenec", on_drive(folder / "ящик.obj"), "-o", on_drive(folder / "new/ящик.spk"), "--werror",
                         *GEOMETRY_ONLY)
        self.assertIn("ящик.spk", done.stderr)
        self.assertEqual(self.facts(on_drive(folder / "new/ящик.spk"))["triangles"], 12)

    def test_a_share_is_used_when_the_user_names_it_and_never_when_a_model_does(self):
        share = PREFIX / "dosdevices/unc/studio/art"
        write_crate(share / "crate.obj", "wood.png")
        write_png(share / "wood.png", np.full((4, 4, 3), 99, np.uint8))
        self.call("scenec", r"\\studio\art\crate.obj", "-o", r"\\studio\art\out\crate.spk", "--werror", *GEOMETRY_ONLY)
        self.assertEqual(self.facts(r"\\studio\art\out\crate.spk")["triangles"], 12)
        write_crate("stranger.obj", r"\\studio\art\wood.png")
        self.assertIn("was not found", self.call("scenec", "stranger.obj", *GEOMETRY_ONLY).stderr)

    def test_a_model_may_not_name_a_file_elsewhere_on_a_drive(self):
        write_png(PREFIX / "drive_c/secret.png", np.full((4, 4, 3), 99, np.uint8))
        write_crate(PREFIX / "drive_c/downloads/crate.obj", r"C:\secret.png")
        self.assertIn("lies outside", self.call("scenec", r"c:\Downloads\crate.obj", *GEOMETRY_ONLY).stderr)

    def test_wildcards_are_expanded(self):
        for name in "a/one.obj", "b/TWO.OBJ", "b/three.objx", "c/[v2] four.obj":
            write_crate(name)
        self.call("scenec", r"?\*.obj", "-o", "out", *GEOMETRY_ONLY)
        self.assertEqual(sorted(os.listdir("out")), ["TWO.spk", "[v2] four.spk", "one.spk"])
        self.assertIn("*.fbx", self.call("scenec", "*.fbx", status=1).stderr)

    def test_two_packs_whose_names_differ_only_in_case_are_refused(self):
        write_crate("a/Crate.obj")
        write_crate("b/crate.obj")
        self.assertIn("name-clash", self.call("scenec", "a/Crate.obj", "b/crate.obj", status=2).stderr)

    def test_a_dropped_model_gets_a_pack_beside_it(self):
        write_crate("art/crate.obj")
        self.call("scenec", on_drive("art/crate.obj"))
        self.assertEqual([str(path) for path in Path().rglob("*.spk")], ["art/crate.spk"])

    def test_pipes_are_binary(self):
        write_crate("crate.obj")
        self.compile("crate.obj", *GEOMETRY_ONLY)
        piped = subprocess.check_output([WINE / "scenec", "crate.obj", "-q", "-o", "/dev/stdout", *GEOMETRY_ONLY])
        self.assertEqual(piped, Path("scene.spk").read_bytes())
        self.assertNotIn(b"\r", subprocess.check_output([WINE / "scenedump", "scene.spk"]))

    def test_the_viewer_draws_the_same_picture(self):
        view = ROOT / "tests/golden/house.spk", "--size", "160x100", "--screenshot"
        native("sceneview", *view, "native.pfm")
        self.call("sceneview", *view, "windows.pfm")
        wanted = read_pfm("native.pfm")
        self.assertLess(abs(read_pfm("windows.pfm") - wanted).mean(), 0.01 * wanted.mean())

    def test_a_pack_that_the_viewer_shows_can_be_replaced(self):
        write_crate("crate.obj")
        self.compile("crate.obj", *GEOMETRY_ONLY)
        viewer = self.enterContext(subprocess.Popen([WINE / "sceneview", on_drive("scene.spk"), "--size", "160x100"]))
        self.addCleanup(viewer.kill)
        wait_for(lambda: subprocess.run(["xdotool", "search", "--name", "scene.spk"], capture_output=True).stdout)
        for count in 2, 3:
            self.compile({"inputs": [{"path": "crate.obj", "position": [2 * i, 0, 0]} for i in range(count)]}, *GEOMETRY_ONLY)
            self.assertEqual(self.facts("scene.spk")["triangles"], 12 * count)
        self.assertIsNone(viewer.poll())


class Workers(ProgramTest):
    def setUp(self):
        super().setUp()
        count = 400_000
        soup = np.zeros(count, "3f,9f,H")
        soup["f1"] = np.random.default_rng(1).random((count, 9))
        Path("slow.stl").write_bytes(bytes(80) + struct.pack("<I", count) + soup.tobytes())

    def disturb(self, programs, number, *flags):
        """What scenec says when its worker gets a signal."""
        with subprocess.Popen([programs / "scenec", "slow.stl", *GEOMETRY_ONLY, *flags], stderr=subprocess.PIPE, text=True) as run:
            worker = wait_for(workers_here)[0]
            wait_for(lambda: int(Path(f"/proc/{worker}/statm").read_text().split()[1]) > 15_000)  # pages: it is at work
            os.kill(worker, number)
            said = run.communicate()[1]
        self.assertEqual(run.returncode, 1, said)
        return re.sub(r"signal \d+", "signal", said)

    def test_a_crashed_worker_gives_the_same_message(self):
        said = self.disturb(WINE, signal.SIGABRT)
        self.assertIn("import-crash", said)
        self.assertEqual(said, self.disturb(NATIVE, signal.SIGABRT))

    def test_a_hung_worker_gives_the_same_message(self):
        limit = "--set", "import.time_limit=3"
        said = self.disturb(WINE, signal.SIGSTOP, *limit)
        self.assertIn("import-time", said)
        self.assertEqual(said, self.disturb(NATIVE, signal.SIGSTOP, *limit))

    def test_an_interrupt_leaves_no_worker_and_no_litter(self):
        Path("scene.json").write_text(json.dumps({"inputs": ["slow.stl"]}))
        for number in [signal.SIGINT, signal.SIGKILL] * 3:  # each comes as the worker starts
            with subprocess.Popen([WINE / "scenec", "scene.json"]) as run:
                wait_for(workers_here)
                run.send_signal(number)
            wait_for(lambda: not workers_here())
            self.assertEqual(sorted(os.listdir()), ["scene.json", "slow.stl"])

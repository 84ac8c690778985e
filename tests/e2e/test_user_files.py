"""No program loses a user's file, and no name in one is ever run or obeyed."""

import json
import os
import stat
import subprocess
import time
from pathlib import Path
from urllib.parse import quote

import numpy as np

from support import BUILD, GEOMETRY_ONLY, ROOT, ProgramTest, box, write_obj, write_png

CUBE = box((0, 0, 0), (1, 1, 1))


def paint(path, shade=100):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_png(path, np.full((4, 4, 3), shade, np.uint8))


def write_gltf(path, *images, buffer="mesh.data", name="Floor"):
    """A triangle for each image."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).with_name(buffer).write_bytes(np.array([0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 1, 1, 0], "<f4").tobytes())
    Path(path).write_text(json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": name, "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": i}
                                   for i in range(len(images))]}],
        "materials": [{"name": name, "pbrMetallicRoughness": {"baseColorTexture": {"index": i}}}
                      for i in range(len(images))],
        "textures": [{"source": i} for i in range(len(images))], "images": [{"uri": quote(uri)} for uri in images],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
                      {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": 60}], "buffers": [{"uri": buffer, "byteLength": 60}]}))
    return path


class Replacing(ProgramTest):
    def setUp(self):
        super().setUp()
        paint("wood.png")
        write_obj("crate.obj", {"A": (CUBE, "M")}, {"M": "Kd 1 1 1"})
        Path("level.json").write_text(json.dumps({"inputs": [write_gltf("floor.gltf", "wood.png")]}))
        self.compile("level.json", *GEOMETRY_ONLY)

    def refuses(self, victim, *command):
        before = Path(victim).read_bytes()
        self.assertRegex(self.call(*command, status=2).stderr, r"error\[(would-replace|usage)\]")
        self.assertEqual(Path(victim).read_bytes(), before, command)

    def test_no_output_of_scenec_replaces_a_source_whether_or_not_it_was_read(self):
        paint("unused.png")
        Path("other.json").write_text("{broken")
        Path("link.spk").symlink_to("crate.obj")
        os.link("mesh.data", "twin")
        for victim in ("level.json", "floor.gltf", "mesh.data", "twin", "wood.png", "crate.obj", "crate.mtl",
                       "unused.png", "other.json", "link.spk"):
            for flag in "-o", "--report", "--depfile":
                self.refuses(victim, "scenec", "level.json", *GEOMETRY_ONLY, "-o", "b.spk", flag, f"./{victim}")
        self.refuses("scene.spk", "scenec", "level.json", *GEOMETRY_ONLY, "-o", "b.spk", "--depfile", "scene.spk")

    def test_no_output_replaces_a_build_script(self):
        for victim in "Makefile", "rules.mk", "build.ninja", "CMakeLists.txt":
            Path(victim).write_text("all: \\\n  level.spk\n\techo done\n")
            for flag in "-o", "--report", "--depfile":
                self.refuses(victim, "scenec", "level.json", *GEOMETRY_ONLY, "-o", "b.spk", flag, victim)

    def test_a_depfile_replaces_only_a_depfile(self):
        Path("rules.inc").write_text("PACKS = level.spk\n")
        self.refuses("rules.inc", "scenec", "level.json", *GEOMETRY_ONLY, "-o", "b.spk", "--depfile", "rules.inc")
        for name in "deps", "deps.mk":
            for pack in "glTF.spk", "b.spk":  # the first begins as a .glb does
                self.compile("level.json", *GEOMETRY_ONLY, "--depfile", name, out=pack)
                self.assertIn(f"{pack}:", Path(name).read_text())

    def test_a_pack_does_not_replace_the_response_file(self):
        Path("arguments").write_text("\n".join(["level.json", *GEOMETRY_ONLY]))
        self.refuses("arguments", "scenec", "@arguments", "-o", "arguments")

    def test_a_link_stays_a_link_whether_or_not_its_target_exists(self):
        Path("packs").mkdir()
        Path("packs/link.spk").symlink_to("../game/level.spk")
        for _ in range(2):
            self.compile("level.json", *GEOMETRY_ONLY, out="packs/link.spk")
            self.assertTrue(Path("packs/link.spk").is_symlink() and Path("game/level.spk").is_file())

    def test_a_report_to_standard_output_joins_the_log_that_it_goes_to(self):
        Path("log").write_text("earlier\n")
        with open("log", "a") as log:
            subprocess.run([BUILD / "bin/scenec", "level.json", *GEOMETRY_ONLY, "-q", "--report", "/dev/stdout"], stdout=log)
        self.assertRegex(Path("log").read_text(), r'(?s)^earlier\n\{.*"assets"')

    def test_a_cached_build_still_knows_what_it_read(self):
        self.compile("level.json", *GEOMETRY_ONLY, "--cache", "cache")
        self.refuses("mesh.data", "scenec", "level.json", *GEOMETRY_ONLY, "--cache", "cache", "-o", "mesh.data")

    def test_the_other_programs_keep_to_their_own_kinds(self):
        self.refuses("crate.obj", "scenedump", "scene.spk", "--export", "crate.obj")
        Path("scan.obj.mtl").write_text("newmtl Theirs\n")
        self.refuses("scan.obj.mtl", "scenedump", "scene.spk", "--export", "scan.obj")
        self.assertFalse(Path("scan.obj").exists())
        for program in "lodgen", "pvsgen":
            self.refuses("wood.png", program, "scene.spk", "-o", "wood.png")
        Path("pack.png").write_bytes(Path("scene.spk").read_bytes())
        self.refuses("pack.png", "sceneview", "pack.png", "--screenshot", "pack.png")

    def test_an_output_replaces_an_earlier_one_and_anything_when_forced(self):
        for _ in range(2):
            self.compile("level.json", *GEOMETRY_ONLY, "--report", "report.json", "--depfile", "a.d", out="pack.bin")
            self.call("scenedump", "pack.bin", "--export", "out.glb")
            self.call("scenedump", "pack.bin", "--export", "out.obj")
            self.call("lodgen", "pack.bin", "-o", "pack.bin")
        Path("out.glb").write_bytes(Path("out.glb").read_bytes().replace(b"Scenepack", b"Modeller!"))
        self.refuses("out.glb", "scenedump", "scene.spk", "--export", "out.glb")
        self.call("scenedump", "scene.spk", "--export", "crate.obj", "--force")
        self.assertIn("Scenepack", Path("crate.obj").read_text())

    def test_a_pack_keeps_the_permissions_of_the_one_it_replaces(self):
        os.chmod("scene.spk", 0o640)
        self.compile("crate.obj", *GEOMETRY_ONLY)
        self.assertEqual(stat.S_IMODE(os.stat("scene.spk").st_mode), 0o640)


class Depfiles(ProgramTest):
    NAMES = ["x!=echo>MARK;.png", "=f.png", "a;b.png", "a|b.png", "it's a&b.png", "50%.png", "$(shell >MARK).png",
             "a[1].png", "a*.png", "~root", "lib(a)", "a (1) b.png", "a\nb.png", 'a"`>MARK`.png', "a#b: c$.png",
             ".IGNORE", "define", "a\tb.png", "é{1}@+,.png"]

    def setUp(self):
        super().setUp()
        os.mkdir("project")  # textures are also looked for in the folder above, which must hold still
        os.chdir("project")

    def use(self, tool, model, pack="a.spk", rule=""):
        """Gives a function that runs the tool and says whether it compiled."""
        command = f"{BUILD}/bin/scenec {model} -o \"$$PACK\" --preset prop --depfile a.d --cache cache && echo BUILT"
        target = pack.replace("=", "$(strip =)").replace("%", "\\%")
        Path("Makefile").write_text(f"{target}: {model}\n\t@{command}\n-include a.d\n")
        Path("build.ninja").write_text(
            f"builddir = log\nrule r\n command = {command}\n description = r\n depfile = a.d\n {rule}\n"
            f"build {pack}: r {model}\n")
        os.makedirs("log", exist_ok=True)

        def builds():
            done = subprocess.run([tool, pack], capture_output=True, text=True, env={"PATH": os.environ["PATH"], "PACK": pack})
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            self.assertFalse(Path("MARK").exists())
            time.sleep(0.02)  # so that the next edit has a later time
            return "BUILT" in done.stdout
        return builds

    def test_each_name_causes_one_build_when_its_file_changes_or_goes(self):
        for tool in "make", "ninja":
            for name in self.NAMES:
                paint(name)
            builds = self.use(tool, write_gltf("m.gltf", *self.NAMES))
            self.assertTrue(builds())
            for name in self.NAMES:
                with self.subTest(tool=tool, name=name):
                    self.assertFalse(builds())
                    paint(name, 200)
                    self.assertTrue(builds())
            for name in self.NAMES[:2]:
                os.remove(name)
                self.assertTrue(builds())

    def test_a_pack_with_an_awkward_name_is_still_rebuilt(self):
        for tool, rule in ("make", ""), ("ninja", ""), ("ninja", "deps = gcc"):
            for pack in "a=b.spk", "50%.spk", "it's&more.spk":
                with self.subTest(tool=tool, rule=rule, pack=pack):
                    paint("t.png")
                    Path("a.d").unlink(missing_ok=True)
                    builds = self.use(tool, write_gltf("m.gltf", "t.png"), pack, rule)
                    self.assertTrue(builds())
                    self.assertFalse((tool == "make" or rule) and builds())
                    paint("t.png", 200)
                    self.assertTrue(builds())

    def test_a_missing_file_causes_one_build_when_it_appears_however_old_it_is(self):
        for tool in "make", "ninja":
            for model, image in ("m.gltf", f"{tool}.png"), ("art/m.gltf", f"{tool}/deep/t.png"):
                with self.subTest(tool=tool, model=model):
                    builds = self.use(tool, write_gltf(model, image))
                    self.assertEqual([builds(), builds()], [True, False])
                    paint(Path(model).parent / image)
                    os.utime(Path(model).parent / image, (1, 1))
                    self.assertEqual([builds(), builds()], [True, False])
                    self.assertEqual(len(self.facts("a.spk")["textures"]), 1)


class Reading(ProgramTest):
    def test_the_cache_goes_by_the_bytes_that_were_read(self):
        paint("t.png")
        paint("other.png", 200)
        flags = (write_gltf("m.gltf", "t.png"), "--preset", "draft", "--set", "light.texels_per_metre=150", "-j", "1")
        with subprocess.Popen([BUILD / "bin/scenec", *flags, "-q", "--cache", "cache"]) as first:
            while first.poll() is None and not Path("cache").exists():
                time.sleep(0.002)
            os.replace("other.png", "t.png")
        self.assertEqual(Path(self.compile(*flags, "--cache", "cache", out="again.spk")).read_bytes(),
                         Path(self.compile(*flags, out="fresh.spk")).read_bytes())

    def test_a_watch_notices_an_old_file_that_is_moved_in_during_a_build(self):
        paint("t.png")
        paint("other.png", 200)
        os.utime("other.png", (1e9, 1e9))
        os.mkfifo("m.d")  # the round cannot end until the depfile has been read
        watcher = self.enterContext(subprocess.Popen(
            ["timeout", "60", BUILD / "bin/scenec", write_gltf("m.gltf", "t.png"), *GEOMETRY_ONLY, "--watch", "--depfile", "m.d"],
            stderr=subprocess.PIPE, text=True))
        self.addCleanup(watcher.terminate)
        rounds = (line for line in watcher.stderr if line.startswith("m.spk:"))
        next(rounds)
        first = Path("m.spk").read_bytes()
        os.replace("other.png", "t.png")
        Path("m.d").read_text()
        next(rounds)
        self.assertNotEqual(Path("m.spk").read_bytes(), first)

    def test_a_folder_names_the_models_that_it_cannot_read(self):
        write_obj("art/crate.obj", {"A": CUBE})
        for name in "castle.usdz", "crate.max", "notes.txt":
            Path("art", name).write_text("?")
        said = self.call("scenec", "art", "-o", "packs/", "--preset", "prop").stderr
        self.assertEqual([line.split(":")[0] for line in said.splitlines() if "skipped-model" in line], ["art/castle.usdz"])
        self.call("scenec", "art", "-o", "packs/", "--preset", "prop", "--werror", status=1)

    def test_no_program_prints_the_control_characters_in_a_name(self):
        name = "A\x1b[31m\x9b31m\x7f\rB"
        paint("t.png")
        self.compile(write_gltf("plain.gltf", "t.png"), *GEOMETRY_ONLY, out="plain.spk")
        model = write_gltf("m.gltf", "t.png", f"{name}.png", name=name)
        for command in (("scenec", model, "-o", "a.spk", *GEOMETRY_ONLY), ("scenec", model, "--explain", "*"),
                        ("scenedump", "a.spk"), ("scenedump", "a.spk", "--json"),
                        ("scenedump", "--diff", "plain.spk", "a.spk")):
            done = self.call(*command, status=None)
            self.assertNotRegex(done.stdout + done.stderr, "[\x1b\x9b\x7f]|\nB", command)
        self.assertIn(name, [node["name"] for node in self.facts("a.spk")["nodes"]])


class Slurm(ProgramTest):
    def submit(self, *arguments, config="MaxArraySize = 1001", status=0, **environment):
        """The arguments of each sbatch call, which a stand-in answers with 1, 2 and so on."""
        Path("calls").write_text("")
        Path("sbatch").write_text('#!/bin/sh\necho "$* ${SBATCH_ARRAY_INX-}" >> calls\nwc -l < calls\n')
        Path("scontrol").write_text(f"#!/bin/sh\necho '{config}'\n")
        for name in "sbatch", "scontrol":
            os.chmod(name, 0o755)
        environment |= {"PATH": f"{os.getcwd()}:{os.environ['PATH']}", "SCENEC": str(BUILD / "bin/scenec")}
        done = subprocess.run([ROOT / "packaging/scenec-slurm", *arguments], env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return Path("calls").read_text().splitlines()

    def test_array_and_dependency_apply_to_the_shards_alone(self):
        for option in ["--array=1-8%2"], ["-a", "1-8%2"], ["-a%2"], ["--array", "1-8%2"]:
            shards, finish = self.submit("8", *option, "-d", "afterok:77", "--", "a.json", "--cache", "c")
            self.assertIn("--dependency=afterok:77 --array=1-8%2 ", shards)
            self.assertRegex(finish, r"^--parsable --job-name=scenec-finish --dependency=afterany:1 ")
        shards, finish = self.submit("8", "--", "a.json", "--cache=c", SBATCH_ARRAY_INX="3,5")
        self.assertIn("--array=3,5 ", shards)
        self.assertNotIn("3,5", finish)
        self.submit("8", "--array=0-7", "--", "a.json", "--cache=c", status=2)

    def test_shards_are_split_into_arrays_that_the_cluster_allows(self):
        for config in "MaxArraySize = 5", "MaxArraySize = 99\nSchedulerParameters = defer,max_array_tasks=4":
            *arrays, finish = self.submit("10", "--", "a.json", "--cache", "c", config=config)
            self.assertEqual([(words[2], *words[6:8]) for words in map(str.split, arrays)],
                             [("--array=1-4", "0", "10"), ("--array=1-4", "4", "10"), ("--array=1-2", "8", "10")])
            self.assertIn("afterany:1:2:3 ", finish)

    def test_the_cache_may_be_named_in_a_response_file(self):
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            Path("flags").write_bytes('"--cache"\r\nc\r\n'.encode(encoding))
            self.submit("2", "--", "a.json", "@flags")
        Path("flags").write_text("# --cache c\n--cache-size\n5\n")
        self.submit("2", "--", "a.json", "@flags", status=2)

"""The command line and the scene file, as users type them."""

import json
import re
from pathlib import Path

import jsonschema

from support import GEOMETRY_ONLY, ROOT, ProgramTest, box, write_obj

CUBE = box((0, 0, 0), (1, 1, 1))


class CommandLine(ProgramTest):
    def test_slips_are_refused_with_the_remedy(self):
        write_obj("a.obj", {"A": CUBE})
        for arguments, words in (([], "name a model"), (["a.obj", "--no-ligth"], "did you mean --no-light?"),
                                 (["a.obj", "-output", "b.spk"], "did you mean --output?"),
                                 (["a.obj", "-o", "--quiet"], "needs a value"),
                                 (["a.obj", "--preset", "finl"], "did you mean 'final'?"),
                                 (["a.obj", "-j", "0"], "from 1 to"), (["a.obj", "--shard", "1/2"], "--cache"),
                                 (["a.obj", "--cache", "c", "--shard", "3/2"], "from 1 to N"),
                                 (["a.obj", "--set", "light.sampels=1"], "did you mean 'samples'?"),
                                 (["a.obj", "-o", "a.obj"], "source file")):
            with self.subTest(arguments):
                self.assertIn(words, self.call("scenec", *arguments, status=2).stderr)
        self.assertEqual([path.name for path in Path().iterdir()], ["a.obj"])

    def test_a_response_file_holds_an_argument_a_line(self):
        write_obj("my art/a.obj", {"A": CUBE})
        Path("list").write_bytes('# props\r\n"my art/a.obj"\r\n\r\n--preset=prop\r\n'.encode("utf-16"))
        self.call("scenec", "@list", "-j1")
        self.assertEqual(self.facts("a.spk")["triangles"], 12)

    def test_control_characters_do_not_reach_the_terminal(self):
        self.assertRegex(self.call("scenec", "a\x1b[2J\n.obj", status=1).stderr, r"\Aa\\x1b\[2J\\x0a.obj: error.*\n\Z")


class SceneFile(ProgramTest):
    def width(self, *arguments):
        return self.facts(self.compile(*arguments, *GEOMETRY_ONLY))["bounds"][1][0]

    def test_set_beats_the_scene_file_which_beats_config(self):
        write_obj("a.obj", {"A": CUBE})
        Path("game.json").write_text('{"import": {"scale": 2}, "inputs": ["other.obj"]}')
        scene = {"inputs": ["a.obj"], "import": {"scale": 3}}
        self.assertEqual(self.width("a.obj", "-c", "game.json"), 2)
        self.assertEqual(self.width(scene, "-c", "game.json"), 3)
        self.assertEqual(self.width(scene, "--set", "import.scale=4", "-c", "game.json"), 4)

    def test_encodings_and_line_ends_give_the_same_pack(self):
        write_obj("Tür.obj", {"Tür": CUBE})
        text = '// für\n{"inputs": ["Tür.obj",],\n"rules": [{"node": "Tür", "dynamic": true}]}\n'
        packs = set()
        for encoding, end in ("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r"):
            Path("a.json").write_bytes(text.replace("\n", end).encode(encoding))
            packs.add(Path(self.compile("a.json", "--werror", *GEOMETRY_ONLY)).read_bytes())
        self.assertEqual(len(packs), 1)

    def test_explain_names_the_tag_and_the_rule(self):
        write_obj("a.obj", {"Ivy-nocol": (CUBE, "Leaf")}, {"Leaf": "Kd 0 1 0"})
        Path("a.json").write_text('{"inputs": ["a.obj"],\n"rules": [{"material": "L*", "layers": [2, 3]}]}')
        said = self.call("scenec", "a.json", "--explain", "Ivy*").stdout
        self.assertRegex(said, r"collide +false +the tag -nocol on 'Ivy-nocol'")
        self.assertRegex(said, r"layers +\[2, 3\] +the rule in a.json, line 2, column 11")
        self.assertIn("'Ivy-nocol'", self.call("scenec", "a.json", "--explain", "ivy-nocl", status=1).stderr)

    def test_the_schema_and_the_reference_are_up_to_date(self):
        for kind, path in ("schema", "formats/scene.schema.json"), ("markdown", "docs/scene-file.md"):
            current = self.call("scenec", "--describe", kind).stdout
            self.assertTrue((ROOT / path).read_text().endswith(current), "run `make scene-docs`")

    def test_the_manuals_example_compiles_and_fits_the_schema(self):
        text = re.search(r"```jsonc\n(.*?)```", (ROOT / "docs/scene-file.md").read_text(), re.S)[1]
        write_obj("level.obj", {"Door1": (CUBE, "sky_1")}, {"sky_1": "Kd 1 1 1"})
        write_obj("crate.obj", {"Crate": CUBE})
        Path("a.json").write_text(text.replace("crate.fbx", "crate.obj"))
        self.assertEqual(self.facts(self.compile("a.json", "--werror", *GEOMETRY_ONLY))["triangles"], 24)

        validator = jsonschema.Draft7Validator(json.loads((ROOT / "formats/scene.schema.json").read_text()))
        validator.check_schema(validator.schema)
        validator.validate(json.loads(re.sub(r",(\s*[]}])", r"\1", re.sub(" //.*", "", text))))
        for wrong in {"light": {"sampels": 1}}, {"lod": {"ratios": [1]}}, {"inputs": [{"name": "A"}]}:
            self.assertFalse(validator.is_valid(wrong), wrong)

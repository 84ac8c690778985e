"""A model reaches only the folders that it is allowed, and gets the file that it named or a warning."""

import json
import os
from pathlib import Path

from gltf_files import BOX, Document, ImportTest, png, write

MODEL = "project/art/models/a.gltf"


class NamedFilesTest(ImportTest):
    def picture(self, name):
        return Path(write(name, png([[(1, 2, 3)]]))).absolute()

    def model(self, *images, name=MODEL):
        doc = Document()
        for number, image in enumerate(images):
            doc.paint(name=f"M{number}", pbrMetallicRoughness={"baseColorTexture": doc.texture(str(image))})
        return doc.save(name)

    def texture_names(self, pack="scene.spk"):
        return [texture["name"] for texture in self.facts(pack)["textures"]]


class Confinement(NamedFilesTest):
    def assertLeftOut(self, source, **options):
        self.assertRegex(self.messages(source, **options), r"warning\[missing-\w+\].*outside.*import\.texture_paths")
        self.assertEqual(self.texture_names(), [])

    def test_no_spelling_reaches_a_private_image(self):
        secret = self.picture("private/scan.png")
        Path(MODEL).parent.mkdir(parents=True)
        Path("project/art/models/link.png").symlink_to(secret)
        Path("project/art/textures").symlink_to(secret.parent)
        for name in (secret, f"file://{secret}", "../../../private/scan.png", r"..\..\..\PRIVATE\Scan.png",
                     "%2e%2e/%2e%2e/%2e%2e/private/scan.png", "link.png", "scan.png"):
            with self.subTest(name):
                self.assertLeftOut(self.model(name))

    def test_the_cache_notices_a_copy_in_place_of_a_link_that_led_outside(self):
        link = Path(self.model("a.png")).with_name("a.png")
        link.symlink_to(self.picture("private/a.png"))
        self.assertIn("outside", self.messages(MODEL, "--cache", "cache"))
        Path("private/a.png").replace(link)
        self.assertEqual(self.texture_names(self.build(MODEL, "--cache", "cache")), ["a.png"])

    def test_a_folder_whose_name_only_starts_the_same_is_outside(self):
        self.picture("project/art-private/scan.png")
        self.assertLeftOut(self.model("../../art-private/scan.png"))

    def test_folders_that_the_user_names_are_allowed_and_the_pack_shows_nothing_above_them(self):
        for name in self.picture("project/shared/maps/a.png"), "../../shared/maps/a.png":
            self.assertLeftOut(self.model(name))
            self.assertEqual(self.texture_names(self.build(MODEL, "--set", "import.texture_paths=project/shared")), ["maps/a.png"])
            scene = write("project/scene.json", json.dumps({"inputs": ["art/models/a.gltf"]}))
            self.assertEqual(self.texture_names(self.build(scene)), ["shared/maps/a.png"])

    def test_the_parent_is_allowed_unless_it_is_a_home(self):
        at_home = {"env": dict(os.environ, HOME=str(Path("project/art").absolute()))}
        for name in "../maps/a.png", "../textures/b.png":
            self.picture(f"project/art/{name[3:]}")
            self.assertEqual(self.texture_names(self.build(self.model(name))), [name])
        self.messages(MODEL, "--werror", **at_home)
        self.assertLeftOut(self.model("../maps/a.png"), **at_home)

    def test_a_linked_model_has_both_folders(self):
        self.picture("project/art/models/own.png")
        self.picture("work/levels/beside.png")
        Path("work/levels/a.gltf").symlink_to(Path(self.model("own.png", "beside.png")).absolute())
        self.assertEqual(self.texture_names(self.build("work/levels/a.gltf")), ["own.png", "beside.png"])

    def test_a_buffer_may_not_even_lie_in_the_parent(self):
        doc = Document().paint()
        doc["buffers"][1]["uri"] = "../notes.txt"
        write("project/art/notes.txt", BOX.astype("f4").tobytes())
        self.assertRefused(doc.save(MODEL), "missing-buffer", "outside", "import.texture_paths")
        self.build(MODEL, "--set", "import.texture_paths=project/art")

    def test_an_mtl_is_confined_too(self):
        write("private/a.mtl", "newmtl A\nKd 1 0 0\n")
        self.assertLeftOut(write("project/art/a.obj", "mtllib ../../private/a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl A\nf 1 2 3\n"))

    def test_what_assimp_opens_is_confined_too(self):
        write("private/notes.txt", bytes(36))
        version_1 = {"asset": {"version": "1.0"}, "scene": "s", "scenes": {"s": {"nodes": ["n"]}},
                     "nodes": {"n": {"meshes": ["m"]}},
                     "meshes": {"m": {"primitives": [{"attributes": {"POSITION": "a"}}]}},
                     "accessors": {"a": {"bufferView": "v", "byteOffset": 0, "componentType": 5126, "count": 3, "type": "VEC3"}},
                     "bufferViews": {"v": {"buffer": "b", "byteOffset": 0, "byteLength": 36}},
                     "buffers": {"b": {"uri": "../../../private/notes.txt", "byteLength": 36}}}
        self.assertRefused(write(MODEL, json.dumps(version_1)), "missing-buffer", "outside")


class Spellings(NamedFilesTest):
    def test_a_uri_is_decoded_first_so_that_no_other_folder_becomes_an_input(self):
        for name in "a b.png", "a%20b.png", "c%20d.png":
            self.picture(f"project/art/models/{name}")
        self.assertEqual(self.texture_names(self.build(self.model("c%20d.png"))), ["c%20d.png"])
        self.assertEqual(self.texture_names(self.build(self.model("a%20b.png"), "--depfile", "a.d")), ["a b.png"])
        self.assertNotIn("..", Path("a.d").read_text())


class Namesakes(NamedFilesTest):
    def setUp(self):
        super().setUp()
        self.picture("project/art/models/albedo.png")

    def test_another_material_s_image_is_not_taken_in_either_order(self):
        for names in ("albedo.png", "wood/albedo.png"), ("wood/albedo.png", "albedo.png"):
            self.assertRegex(self.messages(self.model(*names)), r"warning\[missing-texture\]: 'wood/albedo.png'")
            painted = [material["name"] for material in self.facts("scene.spk")["materials"] if material["maps"]]
            self.assertEqual(painted, [f"M{names.index('albedo.png')}"])

    def test_a_wrong_guess_leaves_no_more_trace_than_a_missing_file(self):
        model = write("project/art/models/a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\n"
                      "usemtl A\nf 1/1 2/1 3/1\nusemtl B\nf 1/1 2/1 4/1\n")
        packs = []
        for name in "wood/albedo.png", "wood/absent.png":
            maps = "".join(f"map_{slot} {name}\n" for slot in ("Kd", "Pm", "d", "Ke"))
            write("project/art/models/a.mtl", f"newmtl A\nKd 1 0 0\n{maps}newmtl B\nmap_Kd albedo.png\n")
            self.assertEqual(self.messages(model).count("warning[missing-texture]"), 1)
            packs.append(Path("scene.spk").read_bytes())
        self.assertEqual(*packs)

    def test_a_file_that_has_moved_is_taken_with_a_warning(self):
        self.assertIn("warning[missing-folder]", self.messages(self.model("wood/albedo.png")))
        self.assertEqual(self.texture_names(), ["albedo.png"])
        self.build(MODEL, "--set", "import.texture_paths=project/art/models")

    def test_another_machine_s_folders_are_dropped_quietly_unless_two_names_meet(self):
        self.build(self.model("C:/wood/albedo.png", r"c:\Wood\albedo.png"))
        self.assertIn("warning[missing-folder]", self.messages(self.model("C:/wood/albedo.png", "C:/iron/albedo.png")))

    def test_the_right_file_is_noticed_when_it_appears(self):
        self.messages(self.model("wood/albedo.png"), "--cache", "cache")
        self.picture("project/art/models/wood/albedo.png")
        self.assertEqual(self.texture_names(self.build(MODEL, "--cache", "cache")), ["wood/albedo.png"])

"""Files as the usual exporters write them, and folders as projects lay them out, need no settings."""

import re
import struct

import numpy as np

from gltf_files import Document, ImportTest, png, write
from support import box, quad, write_obj
from test_collada import polygon

SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]


class AmbientLight(ImportTest):
    def model(self, color):
        lights = (f'<library_lights><light id="l"><technique_common><ambient><color>{color}</color></ambient>'
                  '</technique_common></light></library_lights>')
        return write("a.dae", polygon(SQUARE, libraries=lights).replace(
            "</visual_scene>", '<node name="L"><instance_light url="#l"/></node></visual_scene>'))

    def test_a_black_one_is_no_loss(self):
        self.build(self.model("0 0 0"))
        self.assertIn("warning[dropped-light]", self.messages(self.model("0 0 0.2")))


class StartupLamp(ImportTest):
    def test_blenders_untouched_lamp_does_not_remove_the_daylight(self):
        for place, has_sun in ((4.076245, 5.903862, -1.005454), True), ((407.6245, 590.3862, -100.5454), True), ((4, 6, -1), False):
            model = Document(asset={"version": "2.0"}, extensions={"KHR_lights_punctual": {"lights": [{"type": "point"}]}})
            model.add("nodes", mesh=model.mesh(model.accessor(box((0, 0, 0), (1, 1, 1)))))
            model.add("nodes", translation=place, extensions={"KHR_lights_punctual": {"light": 0}})
            pack = self.compile(model.save(), "--preset", "draft", "--no-lod", "--no-vis", "--set", "light.texels_per_metre=1")
            self.assertEqual([light["type"] for light in self.facts(pack)["lights"]], ["point"] + ["sun"] * has_sun)


class UpAxis(ImportTest):
    def test_blenders_ply_and_stl_have_z_up_unless_the_user_says_otherwise(self):
        def ply(comment):
            return write("a.ply", f"ply\nformat ascii 1.0\ncomment {comment}\nelement vertex 3\n"
                                  "property float x\nproperty float y\nproperty float z\nelement face 1\n"
                                  "property list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 0 2\n3 0 1 2\n")

        def stl(header):
            return write("a.stl", struct.pack("<80sI12fH", header.encode(), 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 0))

        for make, mark, height in ((ply, "Created by Blender 3.4.1", 2), (ply, "Created in Blender version 4.3.1", 2),
                                   (ply, ": a_long_name_for_a_model\ncomment : MagicaVoxel @ ephtracy", 2),
                                   (stl, "Exported from Blender-3.4.1", 2), (ply, "a scan", 0), (stl, "Blender jug", 0)):
            with self.subTest(mark):
                self.assertClose(self.export(self.build(make(mark)))[..., 1].max(), height)
                self.assertClose(self.export(self.build(make(mark), "--set", "import.up=y"))[..., 1].max(), 0)


class Holes(ImportTest):
    def test_a_collada_polygon_keeps_its_holes_however_they_are_wound_and_ordered(self):
        random = np.random.default_rng(1)

        def star(middle, low, high, count):
            angles = (np.arange(count) + random.uniform(0, 0.4, count)) * 2 * np.pi / count + random.uniform(0, 7)
            return middle + random.uniform(low, high, (count, 1)) * np.stack([np.cos(angles), np.sin(angles)], 1)

        def area(ring):
            return np.cross(ring, np.roll(ring, -1, axis=0)).sum() / 2

        for trial in range(12):
            middles = random.permutation([(x, y) for x in (-2, 0, 2) for y in (-2, 0, 2)])[:trial % 9 + 1]
            holes = [star(middle, 0.3, 0.95, random.integers(3, 9)) for middle in middles]
            if trial >= 9:  # a wall with a row of windows, whose corners are in line
                holes = [np.array(SQUARE) + (x, 0) for x in random.permutation([-3, -1, 1])]
            rings = [star(0, 5, 8, 12), *(hole[::random.choice([1, -1])] for hole in holes)]
            ends = np.cumsum([len(ring) for ring in rings])
            lists = [" ".join(f"{i} 0" for i in range(end - len(ring), end)) for ring, end in zip(rings, ends)]
            faces = ('<polygons count="1"><input semantic="VERTEX" source="#v" offset="0"/>'
                     '<input semantic="NORMAL" source="#p" offset="1"/>'
                     f'<ph><p>{lists[0]}</p>{"".join(f"<h> {each} </h>" for each in lists[1:])}</ph></polygons>')
            text = re.sub("(?s)<polylist.*</polylist>", faces, polygon(np.concatenate(rings)))
            areas = np.array([area(corners[:, :2]) for corners in self.export(self.build(write("a.dae", text)))])
            self.assertClose([areas.sum(), abs(areas).sum()], area(rings[0]) - sum(map(area, holes)), 1e-3)


class ImageFolders(ImportTest):
    def model(self, image, folder="house/meshes"):
        doc = Document()
        doc.paint(pbrMetallicRoughness={"baseColorTexture": doc.texture(image)})
        return doc.save(f"{folder}/a.gltf")

    def names(self):
        return [texture["name"] for texture in self.facts("scene.spk")["textures"]]

    def test_the_usual_folders_of_a_project_are_searched(self):
        for number, folder in enumerate(["../materials/textures", "../sourceimages", "Maps"]):
            write(f"house/meshes/{folder}/{number}.png", png([[(1, 2, 3)]]))
            for name in f"{number}.png", f"C:/old/{number}.png":
                self.build(self.model(name))
                self.assertEqual(self.names(), [f"{folder}/{number}.png"])

    def test_an_image_in_a_subfolder_is_taken_with_a_warning_unless_it_has_a_namesake(self):
        write("house/Material/floor/SD/oak.png", png([[(1, 2, 3)]]))
        self.assertRegex(self.messages(self.model("C:/old/Oak.png")), r"warning.*'../Material/floor/SD/oak.png' is taken")
        self.assertEqual(self.names(), ["../Material/floor/SD/oak.png"])
        write("house/textures/table/oak.png", png([[(4, 5, 6)]]))
        self.assertIn("missing-texture", self.messages(self.model("C:/old/Oak.png")))

    def test_so_is_one_in_any_folder_nearby_among_a_games_assets(self):
        for root, message in ("game/Assets/Art", "'../Sprites/old/oak.png' is taken"), ("game/downloads", "missing-texture"):
            write(f"{root}/Sprites/old/oak.png", png([[(1, 2, 3)]]))
            self.assertIn(message, self.messages(self.model("C:/old/Oak.png", f"{root}/Models")))

    def test_a_name_that_starts_with_the_models_own_folder_is_no_guess(self):
        write("house/meshes/wood/oak.png", png([[(1, 2, 3)]]))
        self.build(self.model("Meshes\\wood\\oak.png"))
        self.assertEqual(self.names(), ["wood/oak.png"])
        self.assertIn("missing-folder", self.messages(self.model("shes/wood/oak.png")))

    def test_a_converted_image_is_taken_with_a_warning_unless_the_named_one_is_there(self):
        write("house/meshes/wood/oak.png", png([[(1, 2, 3)]]))
        self.assertRegex(self.messages(self.model("wood/oak.psd")), r"warning.*'wood/oak.psd'.*'wood/oak.png' is taken")
        self.assertEqual(self.names(), ["wood/oak.png"])
        write("house/textures/wood/oak.psd", png([[(1, 2, 3)]]))
        self.build("house/meshes/a.gltf")
        self.assertEqual(self.names(), ["../textures/wood/oak.psd"])


class Cards(ImportTest):
    RADIUS = np.hypot(*np.mgrid[-1:1:32j, -1:1:32j])
    LEAF = 255 * (RADIUS < 0.8)
    FRONT, BACK = "f 1/1 2/2 3/3 4/4\n", "f 2/2 1/1 4/4 3/3\n"
    CARD = "".join(f"v {x} {y} 0\nvt {x} {y}\n" for x, y in SQUARE)

    def outcome(self, alpha, faces=CARD + FRONT, maps="", **rule):
        """The material's alpha mode, and whether anything is drawn at the card's middle from behind."""
        write("a.png", png(np.dstack([np.full((32, 32, 3), 200), alpha])))
        write("a.mtl", f"newmtl Leaf\nmap_Kd a.png\n{maps}")
        write("a.obj", f"mtllib a.mtl\nusemtl Leaf\n{faces}")
        pack = self.build({"inputs": ["a.obj"], "rules": [{"node": "*", **rule}] * bool(rule)})
        (depth, _), = self.render(pack, {"eye": [0.5, 0.5, -2], "target": [0.5, 0.5, 0], "mode": "depth", "size": [9, 9]})
        return self.facts(pack)["materials"][0]["alpha"], bool(depth[4, 4, 0] > 0)

    def test_a_leaf_is_cut_out_and_has_a_back_though_its_file_says_neither(self):
        self.assertEqual(self.outcome(self.LEAF), ("mask", True))
        self.assertIn("drawn as a cut-out", self.messages("a.obj"))
        self.assertEqual(self.outcome(255 - self.LEAF.T * (self.RADIUS > 0.5), maps="map_d a.png"), ("mask", True))

    def test_rules_have_the_last_word(self):
        self.assertEqual(self.outcome(self.LEAF, alpha_mode="opaque", two_sided=False), ("opaque", False))

    def test_a_doubled_card_gets_no_third_and_fourth_side(self):
        self.assertEqual(self.outcome(self.LEAF, self.CARD + self.FRONT + self.BACK), ("mask", True))
        self.assertFalse(self.exported("scene.spk")[0]["materials"][0].get("doubleSided"))

    def test_alpha_that_means_something_else_is_left_alone(self):
        for name, alpha in {"unused": 0 * self.LEAF, "gloss": 200 - 130 * self.RADIUS, "glow": 255 - self.LEAF}.items():
            with self.subTest(name):
                self.assertEqual(self.outcome(alpha), ("opaque", False))
        crate = "".join(f"v {x} {y} {z}\nvt {x} {y}\n" for x, y, z in box((0, 0, 0), (1, 1, 1)).reshape(-1, 3))
        crate += "".join(f"f {i}/{i} {i + 1}/{i + 1} {i + 2}/{i + 2}\n" for i in range(1, 36, 3))
        self.assertEqual(self.outcome(self.LEAF, crate)[0], "opaque")


class Backs(ImportTest):
    def two_sided(self, sheet, rest):
        write("a.png", png(np.full((2, 2, 3), 200)))
        model = write_obj("a.obj", {"Sheet": (sheet, "Sheet"), "Rest": (rest, "Rest")},
                          {"Sheet": "map_Kd a.png", "Rest": "map_Kd a.png\nKd 1 0 0"})
        write("a.obj", "vt 0 0\n" + model.read_text().replace("f -3 -2 -1", "f -3/1 -2/1 -1/1"))
        return [material["name"] for material in self.exported(self.build("a.obj"))[0]["materials"] if material.get("doubleSided")]

    def test_a_sail_gets_a_back_but_a_poster_a_solid_and_a_room_do_not(self):
        tower, card = box((-2, 0, -4), (2, 8, 0)), quad((-1, 3, 0), (1, 3, 0), (1, 6, 0), (-1, 6, 0))
        self.assertEqual(self.two_sided(card + (0, 0, 1), tower), ["Sheet"])
        self.assertEqual(self.two_sided(card + (0, 0, 0.002), tower), [])
        self.assertEqual(self.two_sided(box((-1, 3, 1), (1, 6, 1.1)), tower), [])
        self.assertEqual(self.two_sided(box((-5, -1, -9), (5, 9, 5))[:, ::-1], tower), [])

    def test_a_rooms_inside_out_walls_get_backs_but_sound_walls_and_a_corridor_do_not(self):
        walls = np.concatenate([box((-5.3, 0, -5.3), (5.3, 4, 5.3)), box((-5, 0, -5), (5, 4, 5))[:, ::-1]])
        walls = walls[np.ptp(walls[..., 1], axis=1) > 0]
        floor = box((-5, -0.2, -5), (5, 0, 5))
        self.assertEqual(self.two_sided(walls[:, ::-1], floor), ["Sheet"])
        self.assertEqual(self.two_sided(walls, floor), [])
        self.assertEqual(self.two_sided(walls[:, ::-1], box((-1, 0, 5.1), (1, 1, 5.2))), [])

    def test_an_inside_out_beam_is_turned_but_not_a_cavity_an_outline_or_a_room(self):
        tower, beam = box((-2, 0, -4), (2, 12, 0)), box((-2, 3, 1), (2, 3.3, 1.3))
        core = box((-1.9, 3.02, 1.02), (1.9, 3.28, 1.28))
        for shell, rest, is_turned in ((beam, tower, True), (beam - (0, 0, 3), tower * (2, 1, 1), False),
                                       (beam, np.concatenate([tower, core]), False), (box((3, 0, 0), (6, 3, 3)), tower, False)):
            self.two_sided(shell[:, ::-1], rest)
            self.assertEqual("was inside out" in self.messages("a.obj"), is_turned)
            self.assertClose(np.linalg.det(self.export(self.build("a.obj"))).sum(),
                             np.linalg.det(rest).sum() + np.linalg.det(shell).sum() * (1 if is_turned else -1), 0.1)

    def test_so_is_an_inside_out_roof_of_a_plain_colour(self):
        walls, roof = box((0, 0, 0), (9, 3, 9)), box((-1, 3.1, -1), (10, 3.2, 10))
        write_obj("a.obj", {"Walls": walls, "Roof": (roof[:, ::-1], "Red")}, {"Red": "Kd 1 0 0"})
        self.assertClose(np.linalg.det(self.export(self.build("a.obj"))).sum() / 6, 243 + 12.1, 0.01)

    def turned_in_gltf(self, shell, *rest):
        doc = Document()
        for triangles in shell, *rest:
            doc.add("nodes", mesh=doc.mesh(doc.accessor(triangles)))
        return "was inside out" in self.messages(doc.save())

    def test_so_is_a_cushion_in_gltf_though_it_is_half_sunk_or_has_no_underside(self):
        floor, chair = box((-9, -1, -9), (9, 0, 9)), box((-1, 0, -1), (1, 0.5, 1))
        cushion = box((-0.4, 0.5, -0.4), (0.4, 0.7, 0.4))[:, ::-1]
        self.assertTrue(self.turned_in_gltf(cushion - (0, 0.1, 0), floor, chair))
        self.assertTrue(self.turned_in_gltf(cushion[cushion[..., 1].max(axis=1) > 0.5], floor, chair))
        self.assertFalse(self.turned_in_gltf(cushion[:, ::-1], floor, chair))

    def test_a_niche_a_shut_recess_in_a_level_and_a_lining_are_not_turned(self):
        floor, inside = box((-9, -1, -9), (9, 0, 9)), box((0, 1, 0), (0.5, 1.5, 0.5))[:, ::-1]
        niche = inside[inside[..., 2].min(axis=1) < 0.5]
        self.assertFalse(self.turned_in_gltf(niche, floor))
        self.assertFalse(self.turned_in_gltf(niche, box((-9, 0, 0.5), (9, 4, 9))[:, ::-1]))
        self.assertFalse(self.turned_in_gltf(inside, floor, inside[:, ::-1]))

    def test_sketchups_faces_have_backs_unless_those_were_exported(self):
        wall = quad((0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0))

        def obj(program, faces, **more):
            text = write_obj("a.obj", {"Wall": faces, **more}).read_text()
            return write("a.obj", f"# Alias OBJ Model File\n# Exported from {program}, (c) 2000-2012\n{text}")

        def is_two_sided(model):
            return self.exported(self.build(model))[0]["materials"][0].get("doubleSided", False)

        self.assertTrue(is_two_sided(obj("SketchUp", wall)))
        self.assertFalse(is_two_sided(obj("SketchUp", np.concatenate([wall, wall[:, ::-1]]))))
        self.assertTrue(is_two_sided(obj("SketchUp", wall, Mirrored=wall[:, ::-1])))
        self.assertFalse(is_two_sided(obj("Maya", wall)))
        asset = "<asset><contributor><authoring_tool>Google SketchUp 8.0</authoring_tool></contributor></asset>"
        self.assertTrue(is_two_sided(write("a.dae", polygon(SQUARE, libraries=asset))))


class NeedlessAlpha(ImportTest):
    def test_a_wall_whose_part_of_an_atlas_is_solid_is_opaque_but_a_pinhole_is_kept(self):
        for mode, hole_at, wanted in ("BLEND", 48, "opaque"), ("MASK", 48, "opaque"), ("BLEND", 16, "mask"), ("MASK", 16, "mask"):
            pixels = np.full((64, 64, 4), 255)
            pixels[hole_at:hole_at + 2, hole_at:hole_at + 2, 3] = 0
            model, wall = Document(asset={"version": "2.0"}), quad((0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0))
            paint = model.add("materials", alphaMode=mode, pbrMetallicRoughness={"baseColorTexture": model.texture(png(pixels))})
            uvs = {"TEXCOORD_0": model.accessor(wall[..., :2] / 2)}
            model.add("nodes", mesh=model.mesh(model.accessor(wall), uvs, material=paint))
            self.assertEqual(self.facts(self.build(model.save()))["materials"][0]["alpha"], wanted)


class ZeroAlpha(ImportTest):
    def test_most_of_a_painted_model_is_not_meant_to_be_invisible_but_a_part_is(self):
        for alphas, wanted in ((0, 0, 0, 1), "opaque"), ((0, 1), "blend"):
            model, wall = Document(asset={"version": "2.0"}), quad((0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0))
            for i, alpha in enumerate(alphas):
                paint = {"baseColorFactor": [1, 1, 1, alpha], "baseColorTexture": model.texture(png([[(9, 9, 9)]]))}
                model.add("nodes", mesh=model.mesh(model.accessor(wall + i), {"TEXCOORD_0": model.accessor(wall[..., :2])},
                                                   material=model.add("materials", alphaMode="BLEND", pbrMetallicRoughness=paint)))
            self.assertEqual(self.facts(self.build(model.save()))["materials"][0]["alpha"], wanted)


class DoubledFaces(ImportTest):
    def test_a_front_and_a_back_that_are_both_two_sided_do_not_fight(self):
        front = box((0, 0, 0), (1, 2, 3))
        for back, wanted in (front[:, ::-1], False), (front[:, [0, 2, 1]], False), (front[1:, ::-1], True), (front, True):
            model = Document(asset={"version": "2.0"})
            sides = [{"attributes": {"POSITION": model.accessor(side)},
                      "material": model.add("materials", name=name, doubleSided=True)}
                     for name, side in (("Front", front), ("Back", back))]
            model.add("nodes", mesh=model.add("meshes", primitives=sides))
            materials = self.exported(self.build(model.save()))[0]["materials"]
            self.assertEqual([material.get("doubleSided", False) for material in materials], [wanted] * 2)


class ReversedNormals(ImportTest):
    def test_they_are_turned_but_not_those_of_leaves_that_merely_lean_back(self):
        wall = quad((0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0))
        for given, wanted in ((0, 0.6, -0.8), (0, -0.6, 0.8)), ((0, 0.96, -0.28), (0, 0.96, -0.28)):
            model = Document(asset={"version": "2.0"})
            model.add("nodes", mesh=model.mesh(model.accessor(wall), {"NORMAL": model.accessor(0 * wall + given)}))
            self.assertClose(self.stored_attribute(self.build(model.save()), "NORMAL", 3)[0], wanted, 1e-3)


class ZeroScale(ImportTest):
    def test_a_node_that_is_scaled_to_nothing_is_named_but_a_flattened_one_is_kept(self):
        for scale, vanishes in ([0, 0, 0], True), ([0, 1, 0], True), ([1, 0, 1], False):
            model = Document(asset={"version": "2.0"})
            model.add("nodes", name="Horn", scale=scale, mesh=model.mesh(model.accessor(box((0, 0, 0), (1, 1, 1)))))
            self.assertEqual("warning[flat-transform]: node 'Horn'" in self.messages(model.save()), vanishes)


class MissingMaps(ImportTest):
    def test_cloth_does_not_turn_to_chrome(self):
        model = Document(asset={"version": "2.0"})
        model.paint(pbrMetallicRoughness={"metallicRoughnessTexture": model.texture("rough.png")})
        self.assertIn("missing-texture", self.messages(model.save()))
        self.assertEqual(self.stored_material("scene.spk")["metallicFactor"], 0)


class Scans(ImportTest):
    def test_a_small_dense_relief_gets_texels_in_keeping_with_its_triangles(self):
        def at(i, j):
            return i / 2000, 2e-4 * np.sin(i / 2) * np.sin(j / 2), j / 2000

        relief = np.concatenate([quad(at(i, j), at(i, j + 1), at(i + 1, j + 1), at(i + 1, j)) for i, j in np.ndindex(80, 80)])
        said = self.call("scenec", write_obj("a.obj", {"Coin": relief}), "-o", "a.spk", "--preset", "draft", "--no-vis", "--no-lod")
        self.assertGreater(float(re.search(r"([\d.e+]+) texels a metre", said.stderr)[1]), 1500)

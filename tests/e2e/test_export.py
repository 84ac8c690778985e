"""The .glb for other engines: all of its light, its flat form, and each engine's names."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from gltf_files import Document, png
from manual import pot
from support import GEOMETRY_ONLY, ProgramTest, box, quad, write_obj, write_png
from test_scenedump import glb_document

LAMP = {"type": "point", "position": [0.3, 1.5, 0.2], "candela": 4}
DRAFT = ("--preset", "draft", "--no-vis", "--no-lod")
FLOOR = quad((-2, 0, -2), (-2, 0, 2), (2, 0, 2), (2, 0, -2))


class Glb:
    def __init__(self, path):
        self.document, data = glb_document(path), Path(path).read_bytes()
        binary = data[len(data) - self.document["buffers"][0]["byteLength"]:]
        self.views = [binary[view["byteOffset"]:][:view["byteLength"]] for view in self.document["bufferViews"]]
        self.nodes = {node["name"]: node for node in self.document["nodes"]}

    def array(self, index):
        accessor = self.document["accessors"][index]
        width = 1 if accessor["type"] == "SCALAR" else int(accessor["type"][-1])
        rows = np.frombuffer(self.views[accessor["bufferView"]], "u4" if width == 1 else "f4").reshape(accessor["count"], -1)
        return rows[:, accessor.get("byteOffset", 0) // 4:][:, :width]

    def primitives(self, node):
        return self.document["meshes"][self.nodes[node]["mesh"]]["primitives"]

    def corners(self, primitive, attribute):
        return self.array(primitive["attributes"][attribute])[self.array(primitive["indices"]).reshape(-1, 3)]

    def images(self):
        return [Image.open(io.BytesIO(self.views[image["bufferView"]])) for image in self.document["images"]]


def read_hdr(path):
    """A Radiance image with run-length rows, as stb writes it."""
    header, _, body = Path(path).read_bytes().partition(b"\n\n")[2].partition(b"\n")
    height, width = map(int, header.split()[1::2])
    stream, rows = io.BytesIO(body), []
    for _ in range(height):
        stream.read(4)
        row = b""
        while len(row) < 4 * width:
            count = stream.read(1)[0]
            row += stream.read(1) * (count - 128) if count > 128 else stream.read(count)
        rows.append(np.frombuffer(row, "u1").reshape(4, width).T)
    texels = np.array(rows, int)
    return np.ldexp(texels[..., :3].astype(float), texels[..., 3:] - 136)


def look_up(image, uv):
    return image[(uv[..., 1] * image.shape[0]).astype(int), (uv[..., 0] * image.shape[1]).astype(int)]


class Light(ProgramTest):
    def room(self, *flags, lamp=LAMP):
        """A two-sided floor that faces down, a ball of loose, tiny triangles, and a mover; all with one striped texture."""
        document = Document()
        ball = pot() / 2 + (1, 0.4, 0)
        stripes = np.repeat(np.tile([90, 90, 220, 220], (64, 16))[..., None], 3, axis=2)
        material = document.add("materials", doubleSided=True, extensions={"KHR_materials_specular": {"specularFactor": 0}},
                                pbrMetallicRoughness={"metallicFactor": 0, "baseColorTexture": document.texture(png(stripes))})
        for name, shape in {"Floor": FLOOR[:, ::-1], "Ball": 0.8 * ball + 0.2 * ball.mean(axis=1, keepdims=True),
                            "Box-dyn": box((-1, 0.3, -1), (-0.7, 0.6, -0.7))}.items():
            uv = {"TEXCOORD_0": document.accessor(shape[..., ::2] / 4)}
            document.add("nodes", name=name, mesh=document.mesh(document.accessor(shape), uv, material=material))
        light = {"lights": [lamp], "sky": [0, 0, 0], "texels_per_metre": 4}
        return self.compile({"inputs": [document.save()], "light": light}, *DRAFT, *flags)

    def test_backs_vertices_and_probes_have_their_light(self):
        pack = self.room()
        self.call("scenedump", pack, "--export", "a.glb")
        glb = Glb("a.glb")
        pages = [read_hdr(name) for name in glb.document["extras"]["lightmaps"]]
        floor, = glb.primitives("Floor")
        keys, centres = floor["extras"]["lightmap"], glb.corners(floor, "POSITION").mean(axis=1)
        wanted = self.ask(pack, *({"op": "light", "origin": centre + (0, 0.01, 0), "direction": [0, -1, 0]} for centre in centres))
        backs = look_up(pages[keys["backPage"]], glb.corners(floor, f"TEXCOORD_{keys['backTexCoord']}").mean(axis=1))
        np.testing.assert_allclose(backs, [answer["irradiance"] for answer in wanted], rtol=0.2)
        self.assertLess(look_up(pages[keys["page"]], glb.corners(floor, "TEXCOORD_1").mean(axis=1)).max(), backs.min() / 10)

        ball = next(one for one in glb.primitives("Ball") if "vertexTexCoord" in one["extras"]["lightmap"])
        keys, corners = ball["extras"]["lightmap"], glb.corners(ball, "POSITION")[::5].astype(float)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        wanted = self.ask(pack, *({"op": "light", "origin": centre + normal, "direction": -normal}
                                  for centre, normal in zip(corners.mean(axis=1), normals)))
        got = look_up(pages[keys["page"]], glb.corners(ball, f"TEXCOORD_{keys['vertexTexCoord']}")[::5]).mean(axis=1)
        self.assertClose(got, [answer["irradiance"] for answer in wanted], within=0.02 * got.max())

        probes, (mover,) = glb.document["extras"]["probes"], glb.document["extras"]["probe_lit"]
        self.assertEqual(len(glb.array(probes["harmonics"])), 9 * len(glb.array(probes["positions"])))
        self.assertEqual(glb.document["nodes"][mover["node"]]["name"], "Box-dyn")
        self.assertGreater(np.dot([1, 0, 1, 0, 0, 0, 0, 0, 2], mover["harmonics"]).min(), 0.5)

    def test_a_flat_export_shows_what_the_viewer_does(self):
        view = {"eye": [0, 2.5, 3], "target": [0, 0, 0], "size": [160, 120]}
        for bake in "all", "indirect":
            with self.subTest(bake=bake):
                pack = self.room(lamp=dict(LAMP, bake=bake))
                self.call("scenedump", pack, "--export", f"{bake}/a.glb", "--flat", "--exposure", 1)
                self.assertEqual([path.name for path in Path(bake).iterdir()], ["a.glb"])
                (wanted, _), = self.render(pack, view)
                (got, _), = self.render(self.compile(f"{bake}/a.glb", *GEOMETRY_ONLY, out="b.spk"), dict(view, mode="albedo"))
                self.assertLess(np.abs(got - wanted).mean(), 0.15 * wanted.mean())

    def test_a_flat_export_keeps_to_its_size_on_any_number_of_threads(self):
        pack = self.room()
        for name, flags in {"a.glb": ("-j", 1), "b.glb": ("-j", 3), "small.glb": ("--megatexels", 0.01)}.items():
            self.call("scenedump", pack, "--export", name, "--flat", *flags)
        self.assertEqual(Path("a.glb").read_bytes(), Path("b.glb").read_bytes())
        full, small = (sum(image.width * image.height for image in Glb(name).images()) for name in ("a.glb", "small.glb"))
        self.assertTrue(small <= 0.01 * 2**20 < full, (small, full))

    def test_flat_says_what_it_lacks(self):
        write_png("a.png", np.zeros((4, 4, 3), np.uint8))
        Path("a.mtl").write_text("newmtl A\nmap_Kd a.png\n")
        Path("a.obj").write_text("mtllib a.mtl\nusemtl A\nv 0 0 0\nv 0 0 1\nv 1 0 0\nvt 0 0\nf 1/1 2/1 3/1\n")
        for flags, code in (GEOMETRY_ONLY, "no-lightmap"), ((*DRAFT, "--set", "textures.storage=reference"), "no-texels"):
            pack = self.compile("a.obj", *flags)
            self.assertIn(code, self.call("scenedump", pack, "--export", "a.glb", "--flat", status=1).stderr)
        for flags in ("b.obj", "--flat"), ("a.glb", "--exposure", 1), ("a.glb", "--for", "unity"):
            self.call("scenedump", "scene.spk", "--export", *flags, status=2)

    def test_flat_refuses_a_forest_that_it_would_have_to_copy(self):
        document = Document()
        mesh = document.mesh(document.accessor(pot(72)))
        for i in range(1100):
            document.add("nodes", name=f"Tree{i}-dyn", mesh=mesh, translation=[i % 10, i // 10 % 10, i // 100])
        pack = self.compile(document.save(), *DRAFT, "--set", "light.probe_spacing=8")
        self.assertIn("too-large", self.call("scenedump", pack, "--export", "a.glb", "--flat", status=3).stderr)

    def test_a_tiled_world_is_flat_at_one_exposure(self):
        write_obj("a.obj", {"Near": box((1, 0, 1), (3, 1, 3)), "Far": box((11, 0, 1), (13, 1, 3))})
        index = self.compile({"inputs": ["a.obj"], "world": {"tile": 10}, "light": {"texels_per_metre": 1}}, *DRAFT)
        self.assertIn("--exposure", self.call("scenedump", index, "--export", "a.glb", "--flat", status=2).stderr)
        self.call("scenedump", index, "--export", "a.glb", "--flat", "--exposure", 0.5, "--for", "godot")
        self.assertEqual([glb_document(path)["extras"]["exposure"] for path in Path().glob("a_*.glb")], [0.5, 0.5])


class Engines(ProgramTest):
    def exported(self, engine):
        write_obj("a.obj", {"Room": box((-4, 0, -4), (4, 3, 4))[:, ::-1], "Pot": pot(24) + (0, 1, 0),
                            "Legs": np.concatenate([box((x, 0.1, 2), (x + 0.1, 1, 2.1)) for x in (0, 1)]),
                            "Table": box((2, 0.1, 0), (3, 1, 1)), "UCX_Table": box((2, 0.1, 0), (3, 1.1, 1)),
                            "Ivy-nocol": box((-3, 0.1, 0), (-2, 1, 1)), "Exit-trigger": box((-3, 0, -3), (-2, 2, -2))})
        self.call("scenedump", self.compile("a.obj", "--no-light", "--no-vis"), "--export", "a.glb", "--for", engine)
        return Glb("a.glb")

    def triangles(self, glb, node):
        return np.concatenate([glb.corners(one, "POSITION") for one in glb.primitives(node)])

    def test_godot_gets_suffixes_and_an_area(self):
        glb = self.exported("godot")
        self.assertEqual({name for name in glb.nodes if name.endswith("colonly") and not name.startswith("Pot")},
                         {"Room-colonly", "Legs-colonly", "UCX_Table-convcolonly"})
        self.assertLess(len(self.triangles(glb, "Pot_LOD1-noimp")), len(self.triangles(glb, "Pot")))
        shape = glb.nodes["Exit-trigger_Trigger"]["extensions"]["OMI_physics_body"]["trigger"]["shape"]
        mesh = glb.document["extensions"]["OMI_physics_shape"]["shapes"][shape]["convex"]["mesh"]
        corners = glb.corners(glb.document["meshes"][mesh]["primitives"][0], "POSITION")
        self.assertClose([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))], [(-3, 0, -3), (-2, 2, -2)])

    def test_unreal_gets_hulls_only_of_what_is_convex(self):
        glb = self.exported("unreal")
        self.assertEqual({name for name in glb.nodes if name.startswith("UCX_") and "Pot" not in name},
                         {"UCX_Legs_00", "UCX_Legs_01", "UCX_Table", "UCX_Exit-trigger_Trigger_00"})
        self.assertEqual(len(self.triangles(glb, "Room_Collision")), 12)
        self.assertLess(len(self.triangles(glb, "LOD1_Pot")), len(self.triangles(glb, "LOD0_Pot")))

"""Each format arrives in metres with Y up, however it was saved, or is refused with the cause."""

import json
import re
import struct
import unittest
from pathlib import Path

import numpy as np

import gltf_files
from gltf_files import BOX, Document, write
from support import GEOMETRY_ONLY, SANITIZED, box, volume, write_obj, write_png

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"


class ImportTest(gltf_files.ImportTest):
    def assertBox(self, source, low, high, *flags):
        triangles = self.export(self.build(source, *flags))
        self.assertClose([triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))], [low, high])
        self.assertClose(volume(triangles), np.prod(np.subtract(high, low)), 1e-3)

    def assertSamePack(self, name, variants):
        packs = {}
        for label, data in variants.items():
            Path(name).write_bytes(data)
            packs[label] = Path(self.build(name)).read_bytes()
        self.assertEqual([label for label, pack in packs.items() if pack != packs["plain"]], [])


def as_people_save(text):
    return {"plain": text.encode(), "bom": text.encode("utf-8-sig"), "utf-16": text.encode("utf-16"),
            "1252": text.encode("cp1252"), "crlf": text.replace("\n", "\r\n").encode(),
            "cr": text.replace("\n", "\r").encode(), "indented": text.replace("\n", " \n\t").encode()}


class Obj(ImportTest):
    TEXT = "mtllib a.mtl\no Café\nv 0 0 0\nv 0.5 0 0\nv 0 0.25 0\nusemtl Crème\nf 1 2 3\n"
    LIBRARY = "newmtl Crème\nKd 0.5 0.25 1\nKe 2 3 4\nd 0.5\n"

    def test_ways_of_saving_give_the_same_pack(self):
        write("a.mtl", self.LIBRARY)
        habits = [("0.", "."), ("0.", "0,"), ("\n", " # note\n"), ("v ", "V\t"), (" 2", " \\\n2"),
                  ("1 2 3", "-3 -2 -1"), ("a.mtl", ".\\A.MTL"), ("0.25 0", "2.5e-1 0 1")]
        variants = {str(habit): self.TEXT.replace(*habit).encode() for habit in habits}
        self.assertSamePack("a.obj", as_people_save(self.TEXT) | variants)

    def test_a_library_is_read_in_any_encoding(self):
        write("a.obj", self.TEXT)
        for label, data in as_people_save(self.LIBRARY).items():
            with self.subTest(label):
                write("a.mtl", data)
                [material] = self.facts(self.build("a.obj"))["materials"]
                self.assertEqual([material[key] for key in ("name", "color", "emission", "alpha")],
                                 ["Crème", [0.5, 0.25, 1, 0.5], [2, 3, 4], "blend"])

    def test_far_off_coordinates_keep_their_detail(self):
        low = np.array([500000.003, 20, -4512345.678])
        self.assertBox(write_obj("a.obj", {"A": box(low, low + 0.01)}), low, low + 0.01)

    def test_a_fault_names_its_line(self):
        self.assertRefused(write("a.obj", TRIANGLE + "f 1 2 4"), "bad-index", "line 5", "'4'")
        self.assertRefused(write("a.obj", "\nv 1;2;3\n"), "bad-model", "line 2", "1;2;3")

    def test_whatever_is_left_out_is_warned_of(self):
        write("a.mtl", "newmtl A\nmap_Kd lost.png\nnewmtl B\nmap_Kd a.mtl\nnewmtl C\nKd red")
        faults = {"not-finite": "v nan 0 0\nf 1 2 4", "lines-and-points": "l 1 2", "missing-mtl": "mtllib b.mtl",
                  "missing-material": "usemtl Z", "missing-texture": "usemtl A", "unreadable-texture": "usemtl B",
                  "bad-statement": "usemtl C", "bad-index": "f 1/2 2/2 3/2", "suspect-size": "v 6000 0 1\nf 1 2 4"}
        for code, lines in faults.items():
            said = self.messages(write("a.obj", f"mtllib a.mtl\n{TRIANGLE}{lines}\nf 1 2 3"))
            self.assertIn(f"a.obj: warning[{code}]", said)


class Textures(ImportTest):
    def textured(self, spelling):
        write("art/a.mtl", f"newmtl A\nmap_Kd {spelling}\n")
        return write("art/a.obj", f"mtllib a.mtl\n{TRIANGLE}usemtl A\nf 1/1 2/1 3/1\n")

    def image(self, name, side=4):
        write_png(write(name, b""), np.zeros((1, side, 3), np.uint8))

    def test_a_name_from_another_machine_is_found(self):
        self.image("art/maps/Pavé 1.png")
        spellings = ["maps/Pavé 1.png", r"MAPS\PAVÉ 1.PNG", r"C:\Users\me\maps\Pavé 1.png", '"maps/Pavé 1.png"',
                     "/nowhere/maps/Pave\u0301 1.png", "file:///D:/maps/Pav%C3%A9%201.png"]
        packs = {Path(self.build(self.textured(name))).read_bytes() for name in spellings}
        self.assertEqual(len(packs), 1)
        self.assertIn("\0maps/Pavé 1.png\0".encode(), packs.pop())

    def test_the_search_path_is_used_and_every_file_is_in_the_depfile(self):
        self.image("library/stone.png")
        self.build(self.textured("old/stone.png"), "--set", 'import.texture_paths=["library"]', "--depfile", "a.d")
        for name in "art/a.obj", "art/a.mtl", "library/stone.png":
            self.assertIn(name, Path("a.d").read_text())

    def test_a_lost_emission_map_leaves_nothing_glowing(self):
        for statements in "lost.png\nKe 1 1 1", "lost.png\nKe 1 1 1\nmap_Ke lost.png":
            self.messages(self.textured(statements))
            [material] = self.facts("scene.spk")["materials"]
            self.assertEqual(material["emission"], [0 if "map_Ke" in statements else 1] * 3)

    def test_an_opacity_map_replaces_an_opacity_of_0(self):
        write_png(write("art/a.png", b""), np.zeros((1, 4, 4), np.uint8))
        [material] = self.facts(self.build(self.textured("a.png\nd 0\nmap_d a.png")))["materials"]
        self.assertEqual((material["alpha"], material["color"][3]), ("mask", 1))

    def test_an_image_beyond_the_limit_is_refused(self):
        self.image("art/wide.png", 16385)
        self.assertRefused(self.textured("wide.png"), "import-limit", "wide.png", "16384")


class Gltf(ImportTest):
    def test_integer_positions_are_dequantised(self):
        for kind, top, normalized in ("i2", -3, False), ("i1", -127, True), ("u1", 255, True):
            doc, cube = Document(extensionsRequired=["KHR_mesh_quantization"]), box((0, 0, 0), (1, 1, 1))
            scale = 2 / (np.sign(top) if normalized else top)
            positions = doc.accessor((cube if top > 0 else cube[:, ::-1]) * top, kind, normalized=normalized)
            doc.add("nodes", mesh=doc.mesh(positions), scale=[scale] * 3)
            self.assertBox(doc.save(), (0, 0, 0), (2, 2, 2))

    def test_meshopt_indices_are_decompressed(self):
        # A sequence: its header, each step from the index before as 4 * step, and a tail of zeros.
        doc, stream = Document(), b"\xd1\0" + b"\4" * 35 + bytes(4)
        packed = dict(doc.view(stream), mode="INDICES", count=36, byteStride=2)
        view = doc.add("bufferViews", extensions={"EXT_meshopt_compression": packed})
        indices = doc.add("accessors", bufferView=view, componentType=5123, count=36, type="SCALAR")
        doc.add("nodes", mesh=doc.mesh(indices=indices))
        self.assertBox(doc.save(), (0, 0, 0), (1, 2, 3))
        packed["count"] = 39
        self.assertRefused(doc.save(), "bad-model", "meshopt")

    def test_gpu_instances_become_nodes(self):
        doc = Document()
        copies = {"attributes": {"TRANSLATION": doc.accessor([[0, 0, 0], [5, 0, 0]])}}
        doc.add("nodes", name="Rock", mesh=doc.mesh(), scale=[2, 1, 1], extensions={"EXT_mesh_gpu_instancing": copies})
        facts = self.facts(self.build(doc.save()))
        self.assertEqual((facts["triangles"], facts["bounds"]), (24, [[0, 0, 0], [12, 2, 3]]))

    def test_shared_lights_cameras_emission_and_extras_are_kept(self):
        lamp = {"type": "spot", "intensity": 80, "color": [0.5, 0.25, 0], "spot": {"outerConeAngle": np.pi / 6}}
        doc = Document(extensions={"KHR_lights_punctual": {"lights": [lamp]}})
        glow = doc.add("materials", emissiveFactor=[1, 0.5, 0],
                       extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 8}})
        extras = {"open": True, "mass": 2.5, "tag": "wall", "list": [1, {"a": None}]}
        doc.add("nodes", name="Wall", mesh=doc.mesh(material=glow), extras=extras)
        for x in 1, 2:
            doc.add("nodes", name="Lamp", translation=[x, 0, 0], extensions={"KHR_lights_punctual": {"light": 0}})
        doc.add("nodes", camera=doc.add("cameras", perspective={"yfov": np.pi / 4}), translation=[0, 2, 9])
        facts = self.facts(self.build(doc.save()))
        self.assertClose([[*light["position"], light["candela"], light["outer"]] for light in facts["lights"]],
                         [[1, 0, 0, 40, 30], [2, 0, 0, 40, 30]])
        self.assertClose([*facts["cameras"][0]["position"], facts["cameras"][0]["fov"]], [0, 2, 9, 45])
        self.assertEqual(facts["materials"][0]["emission"], [8, 4, 0])
        self.assertIn(extras, [node["properties"] for node in facts["nodes"]])

    def test_ways_of_saving_give_the_same_pack(self):
        doc = Document()
        doc.add("nodes", name="Café", mesh=doc.mesh())
        doc["buffers"][0]["uri"] = "two%20words.bin"
        write("two words.bin", BOX.astype("f4").tobytes())
        text = Path(doc.save()).read_bytes()
        glb = b"glTF" + struct.pack("<3I", 2, 20 + len(text), len(text)) + b"JSON" + text
        self.assertSamePack("a.gltf", as_people_save(text.decode()) | {"glb": glb})
        self.assertRefused(write("a.glb", glb[:-1]), "cut-short")

    def test_what_would_be_misread_is_refused(self):
        self.assertRefused(Document(extensionsRequired=["EXT_new"]).save(), "unknown-extension", "EXT_new")
        self.assertRefused(write("a.gltf", '{\n"nodes": [1,]}'), "bad-model", "line 2")
        self.assertRefused(Document(scenes=[{"nodes": [0]}], nodes=[{"children": [0]}]).save(), "bad-model", "ancestor")
        self.assertRefused(Document(nodes=[{"scale": [1e300] * 3}]).save(), "bad-transform")
        chain = [{"children": [i + 1]} for i in range(1024)] + [{}]
        self.assertRefused(Document(nodes=chain).save(), "import-limit", "1024")
        doc = Document()
        doc.add("nodes", mesh=doc.mesh(indices=doc.accessor([[0], [1], [36]], "u1")))
        self.assertRefused(doc.save(), "bad-index", "is 36")


def ply(points, order):
    header = (f"ply\nformat binary_{'little' if order == '<' else 'big'}_endian 1.0\nelement vertex {len(points)}\n"
              + "".join(f"property double {axis}\n" for axis in "xyz")
              + f"element face {len(points) // 3}\nproperty list uchar int vertex_indices\nend_header\n")
    faces = b"".join(struct.pack(order + "B3i", 3, i, i + 1, i + 2) for i in range(0, len(points), 3))
    return header.encode() + points.astype(order + "f8").tobytes() + faces


def numbers(values, separator):
    return separator.join(map(str, np.ravel(values)))


FBX = f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{\n FBXVersion: 7400\n}}
GlobalSettings: {{\n Properties70: {{
 P: "UpAxis", "int", "", "",2\n P: "FrontAxis", "int", "", "",1\n P: "FrontAxisSign", "int", "", "",-1
 P: "UnitScaleFactor", "double", "", "",10\n }}\n}}
Objects: {{
 Geometry: 1, "Geometry::", "Mesh" {{
  Vertices: *108 {{\n a: {numbers(BOX * 10, ",")}\n }}
  PolygonVertexIndex: *36 {{\n a: {numbers([[i, i + 1, ~(i + 2)] for i in range(0, 36, 3)], ",")}\n }}\n }}
 Model: 2, "Model::Crate", "Mesh" {{\n Properties70: {{
  P: "RotationOffset", "Vector3D", "", "",10,0,0\n P: "mass", "double", "", "U",0.1
  P: "UDP3DSMAX", "KString", "", "U", "tag = wall&cr;&lf;heavy"\n }}\n }}
}}
Connections: {{\n C: "OO",2,0\n C: "OO",1,2\n}}
"""

DAE = f"""<?xml version="1.0"?>
<COLLADA version="1.4.1"><asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="s"><float_array id="f" count="108">{numbers(BOX * 2, " ")}</float_array><technique_common>
<accessor source="#f" count="36" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
</technique_common></source><vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="12"><input semantic="VERTEX" source="#v" offset="0"/><p>{numbers(range(36), " ")}</p></triangles>
</mesh></geometry></library_geometries>
<library_lights><light id="l"><technique_common><spot><color>10 5 0</color><falloff_angle>60</falloff_angle></spot>
</technique_common></light></library_lights>
<library_visual_scenes><visual_scene id="w"><node name="Café"><instance_geometry url="#g"/></node>
<node name="Lamp"><translate>0 0 8</translate><instance_light url="#l"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>
"""


def chunk(kind, body):
    return struct.pack("<HI", kind, 6 + len(body)) + body


def three_ds(master_scale, objects=b"", tracks=b""):
    faces = b"".join(struct.pack("<4H", i, i + 1, i + 2, 0) for i in range(0, 36, 3))
    mesh = chunk(0x4110, b"\x24\0" + BOX.astype("<f4").tobytes()) + chunk(0x4120, b"\x0c\0" + faces)
    scale = chunk(0x0100, struct.pack("<f", master_scale))
    return chunk(0x4D4D, chunk(0x3D3D, scale + chunk(0x4000, b"Box\0" + chunk(0x4100, mesh)) + objects) + tracks)


class OtherFormats(ImportTest):
    def test_ply_is_read_in_either_byte_order_even_if_it_starts_with_a_line_feed(self):
        points = BOX.reshape(-1, 3).copy()
        points[0, 0] = struct.unpack("<d", b"\n" + struct.pack("<d", points[0, 0] + 1e-9)[1:])[0]
        for order in "<>":
            self.assertBox(write("a.ply", ply(points, order)), (0, 0, 0), (1, 2, 3))
        for size in 50, -1:
            self.assertRefused(write("a.ply", ply(points, "<")[:size]), "cut-short")

    def test_stl_takes_its_unit_and_axes_from_the_settings(self):
        data = b"solid".ljust(80) + b"\x0c\0\0\0" + b"".join(bytes(12) + t.astype("<f4").tobytes() + bytes(2) for t in BOX)
        self.assertBox(write("a.stl", data + b"\n"), (0, 0, -4), (2, 6, 0), "--set", "import.up=z", "--set", "import.scale=2")
        self.assertRefused(write("a.stl", data[:-1]), "cut-short")
        self.assertRefused(write("a.stl", "solid a\nfacet normal 0 0 1\nouter loop\n"), "cut-short")

    def test_stl_has_the_facet_colours_of_both_conventions(self):
        view = {"eye": [0.2, 0.2, 1], "target": [0.2, 0.2, 0], "size": [4, 4], "fov": 10, "mode": "albedo"}
        magics = b"STLB COLOR=\0\x80\0\xff"
        for header, bits, color in ((b"", 0x8000 | 31 << 10 | 14, (1, 0, 0.172)), (b"", 0, (0.8,) * 3),
                                    (magics, 31 << 10 | 14, (0.172, 0, 1)), (magics, 0x8000, (0, 0.216, 0))):
            other = 1 if header else 0x8001
            data = struct.pack("<80sI12fH12fH", header, 2, 0, 0, 0, 2, 0, 0, 3, 0, 0, 2, 1, 0, other,
                               0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, bits)
            [(picture, _)] = self.render(self.build(write("a.stl", data)), view)
            self.assertClose(picture[2, 2], color, 0.005)

    def test_text_stl_is_read_in_any_case_and_encoding(self):
        corners = "".join(f"vertex {numbers(corner, ' ')}\n" for corner in BOX[0])
        text = f"solid A\nfacet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\nendsolid\n"
        self.assertSamePack("a.stl", as_people_save(text) | {"capitals": text.upper().encode()})

    def test_fbx_gives_its_unit_axes_pivots_and_properties(self):
        self.assertBox(write("a.fbx", FBX), (1, 0, -2), (2, 3, 0))
        self.assertEqual([(node["name"], node["properties"]) for node in self.facts("scene.spk")["nodes"]],
                         [("Crate", {"mass": 0.1, "tag": "wall", "heavy": True})])
        self.assertBox("a.fbx", (1, 0, 0), (2, 2, 3), "--set", "import.up=y")

    def test_collada_gives_its_unit_axes_and_lights_in_any_encoding(self):
        self.assertSamePack("a.dae", as_people_save(DAE))
        self.assertBox("a.dae", (0, 0, -2), (1, 3, 0))
        [light] = self.facts("scene.spk")["lights"]
        self.assertClose([*light["position"], *light["direction"], light["outer"], light["candela"]],
                         [0, 4, 0, 0, -1, 0, 30, 543.5], 0.02)

    def test_a_file_that_brings_assimp_down_is_only_an_error(self):
        endless = DAE.replace('<node name="Lamp">', '<node id="n"><instance_node url="#n"/>')
        scene = write("a.json", json.dumps({"inputs": [write("a.dae", endless)]}))
        said = self.messages(scene, "--set", "import.time_limit=2", "--report", "report.json", status=1)
        self.assertIn("a.dae", json.loads(Path("report.json").read_text())["assets"][0]["files"])
        self.assertRegex(said, r"a\.dae: error\[(import-(crash|time|memory)|bad-model)\]")

    def test_a_3ds_master_scale_is_in_inches_unless_it_is_1(self):
        self.assertBox(write("a.3ds", three_ds(1)), (0, 0, -2), (1, 3, 0))
        self.assertBox(write("a.3ds", three_ds(2 / 0.0254)), (0, 0, -4), (2, 6, 0))

    def test_3ds_lights_and_cameras_are_placed_once_with_or_without_tracks(self):
        def floats(*values):
            return struct.pack(f"<{len(values)}f", *values)
        spot = chunk(0x4600, floats(1, 2, 3) + chunk(0x10, floats(1, 1, 1)) + chunk(0x4610, floats(1, 2, 0, 40, 60)))
        objects = chunk(0x4000, b"Spot\0" + spot) + chunk(0x4000, b"Cam\0" + chunk(0x4700, floats(0, -5, 1, 0, 0, 1, 0, 40)))
        tracks = b"".join(chunk(kind, chunk(0xB010, name + bytes(5) + b"\xff\xff")
                                + chunk(0xB020, bytes(10) + struct.pack("<IIH", 1, 0, 0) + floats(*place)))
                          for kind, name, place in [(0xB002, b"Box", (0, 0, 0)), (0xB007, b"Spot", (1, 2, 3))])
        for keyframes in b"", chunk(0xB000, tracks):
            facts = self.facts(self.compile(write("a.3ds", three_ds(1, objects, keyframes)), *GEOMETRY_ONLY))
            [light], [camera] = facts["lights"], facts["cameras"]
            self.assertClose([*light["position"], light["inner"], light["outer"]], [1, 3, -2, 20, 30], 0.01)
            self.assertClose([*camera["position"], *camera["direction"], camera["fov"]], [0, 1, 5, 0, 0, -1, 60], 0.01)

    def test_a_3ds_camera_keeps_its_roll_and_its_aim(self):
        camera = chunk(0x4000, b"Cam\0" + chunk(0x4700, struct.pack("<8f", 0, -5, 1, 0, 0, 1, 30, 40)))
        key = bytes(10) + struct.pack("<IIH", 1, 0, 0)
        track = chunk(0xB003, chunk(0xB010, b"Cam" + bytes(5) + b"\xff\xff") + chunk(0xB020, key + struct.pack("<3f", 0, -5, 1))
                      + chunk(0xB024, key + struct.pack("<f", 30)))
        for keyframes in b"", chunk(0xB000, chunk(0xB002, chunk(0xB010, b"Box" + bytes(5) + b"\xff\xff")) + track):
            [seen] = self.facts(self.compile(write("a.3ds", three_ds(1, camera, keyframes)), *GEOMETRY_ONLY))["cameras"]
            self.assertClose([seen["position"], seen["direction"], seen["up"]], [(0, 1, 5), (0, 0, -1), (0.5, 0.866, 0)], 0.01)

    def test_a_hidden_fbx_object_collides_but_is_not_drawn(self):
        hidden = FBX.replace('P: "mass"', 'P: "Show", "bool", "", "",0\n P: "mass"').replace("::Crate", "::<Crate> 1")
        self.assertEqual(self.facts(self.build(write("a.fbx", hidden)))["triangles"], 0)
        [answer] = self.ask("scene.spk", {"op": "ray", "origin": [1.5, 9, -1], "direction": [0, -1, 0]})
        self.assertEqual(answer["node"], "<Crate> 1")

    def test_fbx_gives_pbr_normal_maps_and_turns_textures_by_degrees(self):
        write_png("a.png", np.full((4, 4, 3), (128, 128, 255), np.uint8))
        objects = """Material: 3, "Material::M", "" {\n}
Texture: 4, "Texture::T", "" {\n RelativeFilename: "a.png"
 Properties70: {\n P: "Rotation", "Vector", "", "A",0,0,90\n }\n}\n}\nConnections: {
 C: "OO",3,2\n C: "OP",4,3, "Maya|normalCamera\""""
        text = FBX.replace("}\nConnections: {", objects).replace("Vertices:", """LayerElementMaterial: 0 {
 MappingInformationType: "AllSame"\n ReferenceInformationType: "IndexToDirect"\n Materials: *1 {\n a: 0\n }\n }
 Layer: 0 {\n LayerElement: {\n Type: "LayerElementMaterial"\n TypedIndex: 0\n }\n }\n Vertices:""")
        self.call("scenedump", self.compile(write("a.fbx", text), *GEOMETRY_ONLY), "--export", "a.glb")
        data = Path("a.glb").read_bytes()
        [material] = json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])["materials"]
        turn = material["normalTexture"]["extensions"]["KHR_texture_transform"]["rotation"]
        self.assertClose(abs(turn), np.pi / 2)

    def test_collada_vertex_colours_are_srgb(self):
        source = """<source id="c"><float_array id="a" count="108">""" + "0.5 " * 108 + """</float_array><technique_common>
<accessor source="#a" count="36" stride="3">
<param name="R" type="float"/><param name="G" type="float"/><param name="B" type="float"/></accessor>
</technique_common></source><vertices"""
        colored = DAE.replace("<vertices", source).replace("<p>", '<input semantic="COLOR" source="#c" offset="0"/><p>')
        view = {"eye": [0.5, 1, 1], "target": [0.5, 1, 0], "size": [4, 4], "fov": 10, "mode": "albedo"}
        [(picture, _)] = self.render(self.build(write("a.dae", colored)), view)
        self.assertClose(picture[2, 2], [0.214] * 3, 0.005)

    def test_collada_may_have_space_around_its_values(self):
        plain = DAE.replace("Café", "a> b").replace('"l"', '"it\'s"').replace('"#l"', '"#it\'s"').replace(
            "<library_lights>", """<library_effects><effect id="e"><profile_COMMON><technique sid="t"><phong>
<diffuse><color>1 0 0 1</color></diffuse><shininess><float>8</float></shininess></phong></technique>
</profile_COMMON></effect></library_effects><library_lights>""")
        expected = Path(self.build(write("a.dae", plain))).read_bytes()
        self.assertIn(b"a> b", expected)
        spaced = re.sub(r">([\d. ]+)<", r">\r\n\t \1\r\n<", plain)
        self.assertEqual(Path(self.build(write("a.dae", spaced))).read_bytes(), expected)

    def test_a_collada_reference_to_another_file_is_warned_of(self):
        linked = DAE.replace("<translate>", '<instance_node url="lamp.dae#a"/><translate>')
        self.assertRegex(self.messages(write("a.dae", linked)), r"warning\[dropped-reference\].*'lamp.dae'")

    def test_what_is_no_model_is_named_as_such(self):
        self.assertRefused(write("a.fbx", ""), "cut-short", "empty")
        self.assertRefused(write("a.fbx", "version https://git-lfs.github.com/spec/v1\n"), "bad-model", "LFS")
        self.assertRefused(write("a.doc", "Dear all"), "unknown-format")


class Inputs(ImportTest):
    def test_an_input_is_scaled_turned_and_moved(self):
        write_obj("a.obj", {"A": BOX})
        placed = {"path": "a.obj", "name": "Crate", "position": [10, 0, 0], "rotation": [0, 1, 0, 0], "scale": [2, 1, 1]}
        self.assertBox({"inputs": [placed]}, (8, 0, -3), (10, 2, 0))
        self.assertEqual([node["name"] for node in self.facts("scene.spk")["nodes"]], ["Crate", "A"])

    def test_a_file_that_is_placed_many_times_is_stored_once(self):
        write_obj("a.obj", {"A": np.random.default_rng(1).random((500, 3, 3))})
        sizes = [Path(self.build({"inputs": [{"path": "a.obj", "position": [i, 0, 0]} for i in range(count)]})).stat().st_size
                 for count in (2, 10)]
        self.assertLess(sizes[1], 1.5 * sizes[0])

    @unittest.skipIf(SANITIZED, "a sanitizer's address space cannot be limited")
    def test_the_memory_limit_is_an_error_about_the_file(self):
        with open(write("a.obj", ""), "wb") as file:
            file.truncate(1 << 30)
        self.assertIn("a.obj: error[", self.messages("a.obj", "--set", "import.memory_limit=64", status=1))

    def test_a_file_beyond_the_size_limit_is_refused_unread(self):
        with open(write("a.obj", ""), "wb") as file:
            file.truncate(3 << 30)
        self.assertRefused("a.obj", "import-limit", "2048 MB")

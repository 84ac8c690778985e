"""Small, sound inputs for each fuzzer to start from, and the words that it may splice into them."""

import base64
import copy
import json
import re
import struct
import sys
import zipfile
from pathlib import Path

import gltf_seeds
import spkz_seeds

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/e2e"))

import fbx_files  # noqa: E402
from test_3mf import three_mf  # noqa: E402

CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]

OBJ = """mtllib a.mtl b.mtl
o Wall
v 0 0 0 1 0 0
v 2 0 0 0 1 0
v 2 2 0 0 0 1
v 1 .5 0
v 0 2e0 0 # concave
vt 0 0
vt 1 1
vn 0 0 1
g left right
usemtl Red
s 1
f 1/1/1 2/2/1 3/1/1 4/2/1 \\
  5/1/1
o Other
f -1//1 -2//1 -3//1
l 1 2
"""

MTL = """newmtl Red
Kd 1 0 0
Ke 1 2 3
Ns 20
d 0.5
Pr 0.2
map_Kd -s 2 2 1 -o 0.5 0 0 -clamp on art\\red brick.png
map_d mask.png
bump -bm 2 normal.png
newmtl Glass
Tr 0.9
illum 4
"""

STL = """SOLID a
facet normal 0 0 1
outer loop
vertex 0 0 0
vertex 1 0 0
vertex 0 1 0
endloop
endfacet
ENDSOLID a
"""

DAE = """<?xml version="1.0" encoding="utf-8"?>
<COLLADA><!-- a --><camera id="c"><perspective><yfov>30</yfov><znear>1</znear></perspective></camera>
<geometry id='g'><input semantic="TEXCOORD" set="1"/></geometry><controller id="s"><skin source="#g"/></controller>
<texture texcoord="UV1"/><node name="Tür"><instance_controller url="#s"><instance_material target="b.dae#m">
<bind_vertex_input semantic="UV1" input_set="1"/></instance_material></instance_controller></node></COLLADA>
"""


def encodings(text: str) -> list[bytes]:
    return [text.encode(), text.replace("\n", "\r\n").encode("utf-16"), text.encode("cp1252")]


def ply(layout: str, order: str) -> bytes:
    header = (f"ply\nformat {layout} 1.0\ncomment TextureFile a.png\nelement vertex 4\n"
              + "".join(f"property float {name}\n" for name in "x y z nx ny nz s t".split())
              + "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
              + "element face 1\nproperty list uchar int vertex_indices\nend_header\n")
    rows = [("8f3B", (*corner, 0, 0, 1, *corner[:2], 255, 128, 0)) for corner in CORNERS]
    rows.append(("B4i", (4, 0, 1, 2, 3)))
    return header.encode() + b"".join(
        struct.pack(order + kinds, *row) if order else " ".join(map(str, row)).encode() + b"\n"
        for kinds, row in rows)


def fbx() -> list[bytes]:
    scene, legacy = fbx_files.everything(), fbx_files.legacy()
    return [scene.text().encode(), scene.text(6100).encode(), scene.binary(7400, deflate=False), scene.binary(7700, ">"),
            scene.binary(6100), fbx_files.as_text(legacy, 5800).encode(), fbx_files.as_binary(legacy, 5000)]


def glb(model: dict, data: bytes) -> bytes:
    text = json.dumps(model, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4s2I", b"glTF", 2, 12 + len(chunks)) + chunks


def gltf() -> list[bytes]:
    data = b"".join(struct.pack("<3f", *corner) for corner in CORNERS) + bytes([0, 1, 2, 0, 2, 3, 0, 0])
    plain = {
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "children": [1], "rotation": [0, 0, 0, 1], "extras": {"a": [1]}},
                  {"camera": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": 4}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                      {"bufferView": 1, "componentType": 5121, "count": 6, "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": 48, "byteStride": 12},
                        {"buffer": 0, "byteOffset": 48, "byteLength": 6}],
        "buffers": [{"byteLength": len(data)}]}

    rich = copy.deepcopy(plain)
    rich["extensionsRequired"] = ["KHR_mesh_quantization"]
    rich["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {"outerConeAngle": 1}}]}}
    rich["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}
    rich["nodes"][1]["extensions"] = {"KHR_lights_punctual": {"light": 0}}
    rich["accessors"][0]["sparse"] = {"count": 2, "indices": {"bufferView": 1, "componentType": 5121},
                                      "values": {"bufferView": 0}}
    rich["accessors"].append({"bufferView": 0, "componentType": 5123, "normalized": True, "count": 4,
                              "type": "VEC2"})
    rich["meshes"][0]["primitives"].append(
        {"attributes": {"POSITION": 0, "NORMAL": 0, "COLOR_0": 0, "TEXCOORD_0": 2}, "mode": 5, "material": 0})
    rich["materials"] = [{"alphaMode": "MASK", "normalTexture": {
        "index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 2], "rotation": 1}}}}]
    rich["textures"] = [{"source": 0, "sampler": 0}]
    rich["samplers"] = [{"wrapS": 33071}]
    rich["images"] = [{"bufferView": 0, "mimeType": "image/png"}]

    # meshopt's vertex codec: a header, a zero byte for each byte of the vertex, and the first vertex.
    packed = b"\xa0" + bytes(12 + 32 + 3)
    squeezed = copy.deepcopy(plain)
    squeezed["buffers"] = [{"byteLength": len(data + packed)}]
    squeezed["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": {
        "buffer": 0, "byteOffset": len(data), "byteLength": 45, "byteStride": 12, "count": 4,
        "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"}}

    draco = copy.deepcopy(plain)
    draco["meshes"][0]["primitives"][0]["extensions"] = {
        "KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}

    inline = copy.deepcopy(plain)
    inline["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    return [glb(plain, data), glb(rich, data), glb(squeezed, data + packed), glb(draco, data),
            glb(gltf_seeds.posed(plain), data), glb(*gltf_seeds.meshopt_version_1(plain, data)),
            json.dumps(inline).encode()]


def scene_files() -> list[bytes]:
    manual = (ROOT / "docs/scene-file.md").read_text()
    return [*encodings(re.findall(r"```jsonc\n(.*?)```", manual, re.DOTALL)[0]),
            *(path.read_bytes() for path in sorted(ROOT.glob("tests/golden/scenes/*.json"))),
            b"light.samples=64", b'rules=[{"node":"T[a-z\xc3\xbc]r*","layers":[1,2]}]', b"import.up=z"]


def thin_tiles() -> list[bytes]:
    """Each pack of a world that shares a mesh, with each after it, since one of them is the library."""
    packs = [path.read_bytes() for path in sorted(ROOT.glob("tests/golden/boulders.spk.tiles/*.spk"))]
    return [first + bytes(-len(first) % 64) + second for first in packs for second in packs]


def inputs(target: str) -> list[bytes]:
    """For any target but `pack`, whose seeds are compiled."""
    return {
        "3mf": lambda: [three_mf(method=method) for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)],
        "dae": lambda: encodings(DAE),
        "dds": gltf_seeds.dds,
        "fbx": fbx,
        "gltf": gltf,
        "mtl": lambda: encodings(MTL),
        "obj": lambda: encodings(OBJ),
        "ply": lambda: [ply("ascii", ""), ply("binary_little_endian", "<"), ply("binary_big_endian", ">")],
        "scene_file": scene_files,
        "spkz": spkz_seeds.inputs,
        "stl": lambda: [*encodings(STL), bytes(80) + struct.pack("<I12fH", 1, *range(12), 0)],
        "thin_tile": thin_tiles,
    }[target]()


def dictionary(target: str) -> str:
    """The one-word strings of the code that the target tries, and some awkward numbers."""
    pattern = {"scene_file": "tools/common/settings/option_table.c", "mtl": "tools/scenec/import/obj_mtl.c",
               "fbx": "tools/scenec/import/fbx/*.c"}
    code = "".join(path.read_text()
                   for path in ROOT.glob(pattern.get(target, f"tools/scenec/import/{target}*.c")))
    words = {*re.findall(r'"(\w+)"', code), "1e39", "1e999", "-1", "nan", "2147483648", "4294967295"}
    return "".join(f'"{word}"\n' for word in sorted(words))

"""Builds glTF documents for the tests, and reads back what a pack holds of them."""

import base64
import json
import struct
from pathlib import Path

import numpy as np

from image_files import read_png
from support import GEOMETRY_ONLY, ProgramTest, box, write_png

BOX = box((0, 0, 0), (1, 2, 3))
COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}


def write(name, data):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return name


def png(pixels):
    write_png("scratch.png", np.array(pixels, np.uint8))
    return Path("scratch.png").read_bytes()


def data_uri(data):
    return "data:;base64," + base64.b64encode(data).decode()


class Document(dict):
    """A glTF with its data in URIs."""

    def add(self, kind, **item):
        self.setdefault(kind, []).append(item)
        return len(self[kind]) - 1

    def view(self, data):
        return {"buffer": self.add("buffers", uri=data_uri(data)), "byteLength": len(data)}

    def describe(self, count, width, kind, **more):
        shape = {1: "SCALAR", 16: "MAT4"}.get(width, f"VEC{width}")
        return self.add("accessors", componentType=COMPONENT_TYPES[kind], count=count, type=shape, **more)

    def accessor(self, rows, kind="f4", **more):
        rows = np.array(rows, kind).reshape(-1, np.shape(rows)[-1])
        return self.describe(*rows.shape, kind, bufferView=self.add("bufferViews", **self.view(rows.tobytes())), **more)

    def mesh(self, positions=None, attributes=None, **more):
        positions = self.accessor(BOX) if positions is None else positions
        return self.add("meshes", primitives=[dict(more, attributes={"POSITION": positions, **(attributes or {})})])

    def image(self, source):
        """From a file's name, or its bytes."""
        return self.add("images", uri=source if isinstance(source, str) else data_uri(source))

    def texture(self, source):
        return {"index": self.add("textures", source=self.image(source))}

    def paint(self, **material):
        """Adds a box of that material."""
        mesh = self.mesh(attributes={"TEXCOORD_0": self.accessor(BOX[..., :2])}, material=self.add("materials", **material))
        self.add("nodes", mesh=mesh)
        return self

    def save(self, name="a.gltf"):
        return write(name, json.dumps(self, indent=1, ensure_ascii=False))


class ImportTest(ProgramTest):
    def build(self, source, *flags):
        """Compiles what must raise no warning."""
        return self.compile(source, *GEOMETRY_ONLY, "--werror", *flags)

    def messages(self, source, *flags, status=0, **options):
        return self.call("scenec", source, "-o", "scene.spk", *GEOMETRY_ONLY, *flags, status=status, **options).stderr

    def assertRefused(self, source, code, *words):
        said = self.messages(source, status=1)
        for word in f"{source}: error[{code}]", *words:
            self.assertIn(word, said)

    def exported(self, pack):
        """The pack as a glTF document, and the bytes of each of its buffer views."""
        self.call("scenedump", pack, "--export", "export.glb")
        data = Path("export.glb").read_bytes()
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        document = json.loads(data[20:end])
        return document, [data[end + 8 + view.get("byteOffset", 0):][:view["byteLength"]] for view in document["bufferViews"]]

    def stored_material(self, pack):
        """The first material's factors, and the pixels of its maps under their glTF names."""
        document, views = self.exported(pack)
        material = document["materials"][0]
        material |= material.pop("pbrMetallicRoughness")
        for key, info in material.items():
            if key.endswith("Texture"):
                image = document["images"][document["textures"][info["index"]]["source"]]
                material[key] = read_png(views[image["bufferView"]])
        return material

    def stored_attribute(self, pack, name, width):
        """Of the first primitive, as the exporter's floats."""
        document, views = self.exported(pack)
        accessor = document["accessors"][document["meshes"][0]["primitives"][0]["attributes"][name]]
        vertices = np.frombuffer(views[accessor["bufferView"]], "f4").reshape(accessor["count"], -1)
        return vertices[:, accessor.get("byteOffset", 0) // 4:][:, :width]

"""Writes small FBX scenes in each of the format's encodings, for the tests and the fuzzer."""

import base64
import itertools
import struct
import zlib

CUBE = [x for corner in itertools.product((0., 1.), repeat=3) for x in corner]
CUBE_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
IDENTITY = [float(row == column) for row in range(4) for column in range(4)]


def record(name, *values, children=()):
    """A list among the values is an array, of reals if its first element is one."""
    return name, values, list(children)


def fields(**values):
    return [record(name, value) for name, value in values.items()]


def layer(element, mapping, number=0, **values):
    return record(f"LayerElement{element}", number, children=fields(MappingInformationType=mapping, **values))


def picture(*pixel):
    return b"P6 1 1 255\n" + bytes(pixel)


class Scene:
    """Objects are (class, name, id). Its unit is the metre."""

    def __init__(self, creator="", **settings):
        self.creator, self.settings = creator, {"UnitScaleFactor": 100.} | settings
        self.objects, self.links = [], []

    def add(self, kind, name, subtype="", to=None, on=None, properties=None, children=()):
        """A property whose name ends in * is the user's."""
        handle = kind, name, (1 << 60) + len(self.objects)
        self.objects.append((handle, subtype, properties or {}, list(children)))
        if to or kind == "Model":
            self.link(handle, to or ("Model", "Scene", 0), on)
        return handle

    def link(self, source, target, on=None):
        self.links.append((source, target, on))

    def mesh(self, model, *layers, points=CUBE, faces=CUBE_FACES):
        corners = [index for face in faces for index in (*face[:-1], ~face[-1])]
        return self.add("Geometry", model[1], "Mesh", model,
                        children=[*fields(Vertices=list(points), PolygonVertexIndex=corners), *layers])

    def cube(self, name, *layers, to=None, **properties):
        model = self.add("Model", name, "Mesh", to, properties={
            key.replace("Lcl", "Lcl "): value for key, value in properties.items()})
        self.mesh(model, *layers)
        return model

    def attribute(self, subtype, name, placement=None, **properties):
        model = self.add("Model", name, subtype, properties=placement)
        self.add("NodeAttribute", name, subtype, model, properties=properties)
        return model

    def texture(self, material, on, image, **properties):
        name = f"image{len(self.objects)}.ppm"
        texture = self.add("Texture", name, "", material, on, properties, fields(RelativeFilename=name))
        self.add("Video", name, "Clip", texture, children=fields(RelativeFilename=name, Content=image))
        return texture

    def records(self, version, is_text):
        def named(handle):
            return f"{handle[0]}::{handle[1]}" if is_text else f"{handle[1]}\0\1{handle[0]}"

        def table(properties):
            rows = []
            for name, value in properties.items():
                kind = {tuple: "Vector", str: "KString", bool: "bool"}.get(type(value), "Number")
                values = [float(part) for part in value] if kind == "Vector" else [+value if kind == "bool" else value]
                head = ("P", name.rstrip("*"), kind, "") if modern else ("Property", name.rstrip("*"), kind)
                rows.append(record(*head, "U" * name.endswith("*"), *values))
            return record("Properties70" if modern else "Properties60", children=rows)

        modern = version >= 7000
        objects = [record(handle[0], *[handle[2]] * modern, named(handle), subtype, children=[table(rows), *children])
                   for handle, subtype, rows, children in self.objects]
        links = [record("C" if modern else "Connect", "OP" if on else "OO",
                        *(end[2] if modern else named(end) for end in ends), *[on] * bool(on))
                 for *ends, on in self.links]
        settings = [record("GlobalSettings", children=[table(self.settings)])]
        return [record("FBXHeaderExtension", children=fields(FBXVersion=version, Creator=self.creator)),
                *settings * modern, record("Objects", children=objects + settings * (not modern)),
                record("Connections", children=links)]

    def text(self, version=7400):
        return as_text(self.records(version, True), version)

    def binary(self, version=7400, order="<", deflate=True):
        return as_binary(self.records(version, False), version, order, deflate)


def as_text(records, version):
    def spell(value):
        if isinstance(value, list):
            numbers = ",".join(map(repr, value))
            return f"*{len(value)} {{\n a: {numbers}\n}}" if version >= 7000 else numbers.replace(",", "\n,", 1)
        if isinstance(value, bytes):
            return f', "{base64.b64encode(value).decode()}"'
        return '"' + value.replace('"', "&quot;") + '"' if isinstance(value, str) else repr(value)

    def lines(name, values, children):
        inside = "".join(lines(*child) for child in children)
        return f"{name}: {', '.join(map(spell, values))}" + (f" {{\n{inside}}}\n" if children else "\n")

    return "; FBX project file\n" + "".join(lines(*top) for top in records)


def as_binary(records, version, order="<", deflate=True):
    header = struct.Struct(order + ("3QB" if version >= 7500 else "3IB"))

    def pack(value):
        if isinstance(value, list):
            kind = "d" if isinstance(value[0], float) else "i"
            data = struct.pack(f"{order}{len(value)}{kind}", *value)
            data = zlib.compress(data) if deflate else data
            return kind.encode() + struct.pack(order + "3I", len(value), deflate, len(data)) + data
        if isinstance(value, (str, bytes)):
            data = value.encode() if isinstance(value, str) else value
            return (b"R" if data is value else b"S") + struct.pack(order + "I", len(data)) + data
        return struct.pack(order + "cd", b"D", value) if isinstance(value, float) else struct.pack(order + "cq", b"L", value)

    def pack_list(items, start):
        out = b""
        for name, values, children in items:
            if version < 7000:
                values = [part for value in values for part in (value if isinstance(value, list) else [value])]
            data = b"".join(map(pack, values))
            end = start + len(out) + header.size + len(name) + len(data)
            inside = pack_list(children, end) if children else b""
            out += header.pack(end + len(inside), len(values), len(data), len(name)) + name.encode() + data + inside
        return out + bytes(header.size)

    head = b"Kaydara FBX Binary  \0\x1a" + bytes([order == ">"]) + struct.pack(order + "I", version)
    return head + pack_list(records, len(head))


def bind(scene, geometry, bones, method="Linear"):
    """`bones` are (model, vertices, weight), all bound at the origin."""
    skin = scene.add("Deformer", "Skin", "Skin", geometry, children=fields(SkinningType=method))
    for bone, vertices, weight in bones:
        scene.link(bone, scene.add("Deformer", bone[1], "Cluster", skin, children=fields(
            Indexes=vertices, Weights=[weight] * len(vertices), Transform=IDENTITY, TransformLink=IDENTITY)))


def morph(scene, geometry, percent, offsets):
    """`offsets` moves all eight corners, for each full weight."""
    channel = scene.add("Deformer", "Channel", "BlendShapeChannel", scene.add("Deformer", "Morph", "BlendShape", geometry),
                        properties={"DeformPercent": percent}, children=fields(FullWeights=list(offsets)))
    for full, offset in offsets.items():
        scene.add("Geometry", f"At{full}", "Shape", channel, children=fields(Indexes=list(range(8)), Vertices=offset * 8))


def everything():
    """A scene that reaches most of the reader."""
    scene = Scene(UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
    crate = scene.cube(
        'Caisse "é"', layer("Material", "ByPolygon", Materials=[0, 1] * 3),
        layer("Smoothing", "ByPolygon", Smoothing=[1, 2, 3] * 2),
        layer("Color", "AllSame", Colors=[1., .5, .25, 1.]),
        layer("UV", "ByPolygonVertex", Name="a", UV=[0., 0., 1., 0., 1., 1., 0., 1.], UVIndex=[0, 1, 2, 3] * 6),
        layer("UV", "ByVertice", 1, Name="b", UV=CUBE[:16]),
        LclScaling=(1, 2, 3), PreRotation=(0, 90, 0), GeometricTranslation=(1, 0, 0),
        **{"mass*": 0.1, "UDP3DSMAX*": "tag = wall", "tint*": (1, 0, 1)})
    scene.texture(scene.add("Material", "Paint", "", crate, properties={"Opacity": 0.5}), "DiffuseColor",
                  picture(9, 9, 9), UVSet="b", WrapModeU=1)
    scene.texture(scene.add("Material", "Steel", "", crate, properties={"Maya|baseColor": (1, 0, 0)}), "Maya|metalness",
                  picture(0, 0, 200))
    bone = scene.add("Model", "Bone", "LimbNode", crate, properties={"InheritType": 2, "Lcl Rotation": (0, 0, 30)})
    vectors = {"Normal": [0., 0., 1.], "Tangent": [1., 0., 0.], "Binormal": [0., 1., 0.]}
    body = scene.mesh(scene.add("Model", "Body", "Mesh"),
                      *(layer(name, "AllSame", **{name + "s": vector}) for name, vector in vectors.items()))
    bind(scene, body, [(bone, [0, 1, 2], 1.)], "DualQuaternion")
    morph(scene, body, 30., {100.: [0., 1., 0.]})
    scene.attribute("Light", "Lamp", LightType=3)
    scene.link(crate, scene.attribute("Camera", "Eye", {"Lcl Translation": (0, -9, 0)}, FieldOfView=50.), "LookAtProperty")
    return scene


def legacy():
    """The records of an FBX 5: a red cube at x = 300 cm, under an empty at y = 100."""
    def moved(axis, distance):
        return record("Channel", "Transform", children=[record("Channel", "T", children=[
            record("Channel", axis, children=fields(Default=distance))])])

    corners = [index for face in CUBE_FACES for index in (*face[:-1], ~face[-1])]
    return [record("FBXHeaderExtension", children=fields(FBXVersion=5800)),
            record("Model", "Model::Top", children=[moved("Y", 100.), record("Children", "Model::Box")]),
            record("Model", "Model::Box", children=[
                record("Material", "Material::Red", children=fields(Diffuse=[1., 0., 0.])),
                *fields(Vertices=[100 * x for x in CUBE], PolygonVertexIndex=corners, Materials=[0])]),
            record("Takes", children=[record("Take", "A", children=[record("Model", "Model::Box", children=[moved("X", 300.)])])])]

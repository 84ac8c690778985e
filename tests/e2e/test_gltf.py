"""A glTF is read as its specification and those of its extensions say."""

import struct
from pathlib import Path

import numpy as np

from gltf_files import BOX, Document, ImportTest, png
from image_files import dds, webp
from support import GEOMETRY_ONLY, quad, volume


class GltfTest(ImportTest):
    def triangles(self, doc):
        return self.export(self.compile(doc.save(), *GEOMETRY_ONLY))

    def assertSpans(self, doc, low, high):
        """The model is that box, facing outward."""
        triangles = self.triangles(doc)
        self.assertClose([triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))], [low, high])
        self.assertClose(volume(triangles), np.prod(np.subtract(high, low)), 1e-3)


class Meshes(GltfTest):
    def test_strips_and_fans_face_one_way(self):
        for mode, order in (5, [0, 1, 3, 2]), (6, [0, 1, 2, 3]):
            doc = Document()
            doc.add("nodes", mesh=doc.mesh(doc.accessor(np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])[order]), mode=mode))
            triangles = self.triangles(doc)
            self.assertClose(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]), [[0, 0, 1]] * 2)

    def test_a_mesh_without_normals_is_flat_unless_it_is_unlit(self):
        for extensions, count in ({}, 2), ({"KHR_materials_unlit": {}}, 3):
            doc = Document()
            bent = doc.accessor(quad((0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0.1)))
            doc.add("nodes", mesh=doc.mesh(bent, material=doc.add("materials", extensions=extensions)))
            self.assertEqual(len(np.unique(self.stored_attribute(self.build(doc.save()), "NORMAL", 3), axis=0)), count)

    def test_a_node_s_morph_weights_replace_its_mesh_s(self):
        doc = Document()
        doc.mesh(targets=[{"POSITION": doc.accessor(BOX * scale)} for scale in ((2, 0, 0), (0, 1, 0))])
        doc["meshes"][0]["weights"] = [0.5, 0]
        doc.add("nodes", mesh=0)
        self.assertSpans(doc, (0, 0, 0), (2, 2, 3))
        doc.add("nodes", mesh=0, weights=[0, 2], translation=[0, 0, 5])
        doc.add("nodes", mesh=0, translation=[0, 0, 10])
        triangles = self.triangles(doc)
        self.assertClose([triangles[triangles[:, 0, 2] // 5 == i].max(axis=(0, 1)) for i in range(3)],
                         [[2, 2, 3], [1, 6, 8], [2, 2, 13]])

    def skinned(self, joints, **holder):
        """A box that each of the joints moves equally, each through a set of its own. They are bound at x = 1."""
        doc, attributes = Document(), {}
        for i in range(len(joints)):
            attributes[f"JOINTS_{i}"] = doc.accessor([[i, 0, 0, 0]] * 36, "u1")
            attributes[f"WEIGHTS_{i}"] = doc.accessor([[255 // len(joints), 0, 0, 0]] * 36, "u1", normalized=True)
        links = [doc.add("nodes", **joint) for joint in joints]
        binds = doc.accessor([[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1]] * len(joints))
        skin = doc.add("skins", joints=links, inverseBindMatrices=binds)
        normals = doc.accessor([[1, 0, 0]] * 36)
        body = doc.add("nodes", mesh=doc.mesh(attributes=attributes | {"NORMAL": normals}), skin=skin, **holder)
        doc.add("nodes", children=[*links, body], translation=[0, 10, 0])
        return doc

    def test_a_skin_follows_its_joints_and_ignores_its_own_node(self):
        joints = [{"translation": [1, 0, 0]}, {"translation": [1, 0, 4]}]
        for holder in {}, {"translation": [5, 5, 5], "rotation": [0.6, 0, 0, 0.8]}, {"scale": [-2, 1, 1]}, {"scale": [0, 0, 0]}:
            with self.subTest(holder):
                self.assertSpans(self.skinned(joints, **holder), (0, 10, 2), (1, 12, 5))

    def test_a_joint_turns_normals_and_may_mirror(self):
        for joint, normal in ({"rotation": [0, 0, 0.5 ** 0.5, 0.5 ** 0.5]}, [0, 1, 0]), ({"scale": [-2, 1, 1]}, [-1, 0, 0]):
            self.assertGreater(volume(self.triangles(self.skinned([joint]))), 0)
            self.assertClose(self.stored_attribute("scene.spk", "NORMAL", 3)[0], normal)

    def test_a_joint_that_the_skin_lacks_is_refused(self):
        doc = self.skinned([{}, {}])
        doc["skins"][0]["joints"].pop()
        self.assertRefused(doc.save(), "bad-index", "joint 1")


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def meshopt_deltas(deltas, rng):
    """One byte of each element of a block, in a random one of the forms that can hold it, and its control mode."""
    control = int(rng.choice([0, 1, 3])) if deltas.any() else 2
    if control > 1:
        return control, deltas.tobytes() * (control == 3)
    groups = np.pad(deltas, (0, -len(deltas) % 16)).reshape(-1, 16)
    modes = [int(rng.integers(control == 0 and group.any(), 4)) for group in groups]
    data = sum(mode << 2 * i for i, mode in enumerate(modes)).to_bytes((len(modes) + 3) // 4, "little")
    for mode, group in zip(modes, groups):
        bits = (0, 1, 2, 4, 8)[control + mode]
        sentinel = (1 << bits) - 1
        packed = np.unpackbits(np.minimum(group, sentinel)[:, None], axis=1)[:, 8 - bits:]
        data += np.packbits(packed, bitorder="little" if bits == 1 else "big").tobytes()
        data += group[group >= sentinel].tobytes() if 0 < bits < 8 else b""
    return control, data


def meshopt_version_1(elements, channel_modes, rng):
    """elements: (element, channel) of uint32."""
    columns = []
    for values, mode in zip(elements.T, channel_modes):
        now, before = values.copy(), np.append(values[:1], values[:-1])
        if mode > 1:
            delta = (now ^ before) << np.uint32(mode >> 4) | (now ^ before) >> np.uint32(32 - (mode >> 4))
        else:
            step = now.view(f"i{mode + 1}") - before.view(f"i{mode + 1}")
            delta = step << 1 ^ step >> 8 * mode + 7
        columns += list(delta.view("u1").reshape(-1, 4).T)
    data = b"\xa1"
    for start in range(0, len(elements), 256):
        controls, blocks = zip(*(meshopt_deltas(column[start:start + 256], rng) for column in columns))
        data += sum(control << 2 * i for i, control in enumerate(controls)).to_bytes(len(channel_modes), "little")
        data += b"".join(blocks)
    return data + (elements[0].tobytes() + bytes(channel_modes)).rjust(24, b"\0")


class Compression(GltfTest):
    def compressed(self, doc, stream, count, stride, **more):
        packed = dict(doc.view(stream), mode="ATTRIBUTES", count=count, byteStride=stride, **more)
        return doc.add("bufferViews", extensions={"KHR_meshopt_compression": packed})

    def test_version_1_of_meshopt_gives_the_same_pack_as_plain_floats(self):
        rng = np.random.default_rng(1)
        points = np.cumsum(rng.integers(-1, 2, (600, 3)) * (rng.random((600, 1)) < 0.9), axis=0).astype("f4") * 0.37
        plain = Document()
        plain.add("nodes", mesh=plain.mesh(plain.accessor(points)))
        wanted = Path(self.compile(plain.save(), *GEOMETRY_ONLY)).read_bytes()
        for modes in [0, 1, 0x72], [0xF2, 0, 1]:
            doc, stream = Document(extensionsRequired=["KHR_meshopt_compression"]), meshopt_version_1(points.view("u4"), modes, rng)
            doc.add("nodes", mesh=doc.mesh(doc.describe(600, 3, "f4", bufferView=self.compressed(doc, stream, 600, 12))))
            self.assertEqual(Path(self.compile(doc.save(), *GEOMETRY_ONLY)).read_bytes(), wanted)
        doc["bufferViews"][0]["extensions"]["KHR_meshopt_compression"]["byteLength"] -= 1
        self.assertRefused(doc.save(), "bad-model", "meshopt")

    def test_meshopt_s_colour_filter_is_undone(self):
        six_bit_ycocg = np.tile(np.array([30, 10, 256 - 20, 63], "u1"), 36).view("u4")[:, None]
        doc, stream = Document(), meshopt_version_1(six_bit_ycocg, [0], np.random.default_rng(1))
        colors = doc.describe(36, 4, "u1", normalized=True, bufferView=self.compressed(doc, stream, 36, 4, filter="COLOR"))
        doc.add("nodes", mesh=doc.mesh(attributes={"COLOR_0": colors}))
        self.assertClose(self.stored_attribute(self.build(doc.save()), "COLOR_0", 4)[0], np.array([60, 10, 40, 63]) / 63, 0.003)

    def test_draco_may_be_quantised_and_have_more_than_65536_vertices(self):
        # Draco's sequential method, with plain indices and one plain attribute of three uint16, whose id is 7.
        count = 70002
        points = np.zeros((count, 3), "u2")
        points[-36:] = BOX.reshape(-1, 3) * 13107
        stream = (b"DRACO\2\2\1\0\0\0" + varint(count // 3) + varint(count) + b"\1" + b"".join(map(varint, range(count)))
                  + bytes([1, 1, 0, 4, 3, 0, 7, 0]) + points.tobytes())
        doc = Document(extensionsRequired=["KHR_draco_mesh_compression", "KHR_mesh_quantization"])
        draco = {"bufferView": doc.add("bufferViews", **doc.view(stream)), "attributes": {"POSITION": 7}}
        mesh = doc.mesh(doc.describe(count, 3, "u2", normalized=True), indices=doc.describe(count, 1, "u4"),
                        extensions={"KHR_draco_mesh_compression": draco})
        doc.add("nodes", mesh=mesh, scale=[5] * 3)
        self.assertSpans(doc, (0, 0, 0), (1, 2, 3))
        doc["bufferViews"][0]["byteLength"] //= 2
        self.assertRefused(doc.save(), "bad-model", "Draco")


class Nodes(GltfTest):
    def lit(self, **lamp):
        return Document(extensions={"KHR_lights_punctual": {"lights": [{"type": "point", **lamp}]}})

    def test_all_under_a_hidden_node_is_unseen_and_dark_but_solid(self):
        doc = self.lit()
        shown = {"KHR_node_visibility": {"visible": True}, "KHR_lights_punctual": {"light": 0}}
        child = doc.add("nodes", name="Child", mesh=doc.mesh(), extensions=shown)
        doc.add("nodes", children=[child], extensions={"KHR_node_visibility": {"visible": False}})
        doc.add("nodes", mesh=0, translation=[5, 0, 0])
        facts = self.facts(self.build(doc.save()))
        self.assertEqual((facts["triangles"], [light["type"] for light in facts["lights"]]), (12, ["sun"]))
        [hit] = self.ask("scene.spk", {"op": "ray", "origin": [0.5, 9, 1], "direction": [0, -1, 0]})
        self.assertEqual(hit["node"], "Child")

    def test_a_model_that_hides_most_of_itself_is_remarked_on(self):
        for hidden_count in 1, 2:
            doc = Document()
            for i in range(3):
                doc.add("nodes", mesh=doc.mesh(), extensions={"KHR_node_visibility": {"visible": i >= hidden_count}})
            self.assertEqual("hides 2 of its 3 objects" in self.messages(doc.save()), hidden_count == 2)

    def test_a_range_follows_the_unit_but_not_the_node_s_scale(self):
        doc = self.lit(range=300)
        doc.add("nodes", mesh=doc.mesh(), scale=[7] * 3, extensions={"KHR_lights_punctual": {"light": 0}})
        self.assertClose(self.facts(self.build(doc.save(), "--set", "import.scale=0.01"))["lights"][0]["range"], 3)

    def test_baked_light_fades_to_nothing_at_the_range(self):
        doc = self.lit(intensity=100, range=3)
        doc.add("nodes", mesh=doc.mesh(doc.accessor(quad((-4, 0, -4), (-4, 0, 4), (4, 0, 4), (4, 0, -4)))))
        doc.add("nodes", translation=[0, 2, 0], extensions={"KHR_lights_punctual": {"light": 0}})
        scene = {"inputs": [doc.save()], "light": {"texels_per_metre": 4, "samples": 8, "bounces": 0}}
        places = np.array([0, 1.5, 3])
        answers = self.ask(self.compile(scene, "--no-vis", "--no-lod"),
                           *({"op": "light", "origin": [x, 0.1, 0], "direction": [0, -1, 0]} for x in places))
        distances = np.hypot(places, 2)
        self.assertClose([answer["irradiance"][0] for answer in answers],
                         200 / distances ** 3 * np.maximum(1 - (distances / 3) ** 4, 0), 0.5)

    def test_a_pack_with_a_range_and_a_group_opens_in_readers_that_know_of_neither(self):
        doc = self.lit(range=3)
        doc.add("nodes", mesh=doc.mesh(), extensions={"KHR_lights_punctual": {"light": 0}}, extras={"light_group": "hall"})
        data = Path(self.build(doc.save())).read_bytes()
        flags = dict(struct.iter_unpack("<2I32x", data[64:64 + 40 * struct.unpack_from("<I", data, 48)[0]]))
        self.assertEqual((flags[6], flags[26], flags[131]), (1, 0, 0))  # LIGHTS, LIGHT_RANGES and LIGHT_GROUPS

    def test_a_later_version_is_read_unless_the_file_says_that_it_needs_it(self):
        doc = Document(asset={"version": "2.1"})
        doc.add("nodes", mesh=doc.mesh())
        self.build(doc.save())
        for asset in {"version": "2.1", "minVersion": "2.1"}, {"version": "3.0"}:
            self.assertRefused(Document(doc, asset=asset).save(), "unknown-format", asset["version"])


class Materials(GltfTest):
    def material(self, doc, **material):
        return self.stored_material(self.build(doc.paint(**material).save()))

    def glass(self, doc, factor=1, texture=None, color=None, metallic=0, **more):
        transmission = {"transmissionFactor": factor, "transmissionTexture": texture and doc.texture(png(texture))}
        pbr = {"metallicFactor": metallic, "baseColorTexture": color and doc.texture(png(color))}
        return self.material(doc, pbrMetallicRoughness=pbr, extensions={"KHR_materials_transmission": transmission}, **more)

    def test_a_transmission_map_lowers_alpha_where_it_is_red(self):
        material = self.glass(Document(), 0.5, [[(255, 0, 0), (0, 255, 255)]], [[(10, 20, 30)]])
        self.assertEqual(material["alphaMode"], "BLEND")
        self.assertClose(material["baseColorTexture"], [[[10, 20, 30, 153], [10, 20, 30, 255]]], 1)

    def test_glass_keeps_the_meaning_of_its_alpha_mode(self):
        for mode, alphas in ("OPAQUE", [51, 51]), ("MASK", [0, 51]), ("BLEND", [20, 40]):
            material = self.glass(Document(), color=[[(9, 9, 9, 100), (9, 9, 9, 200)]], alphaMode=mode)
            self.assertClose(material["baseColorTexture"][0, :, 3] * material["baseColorFactor"][3], alphas, 1)

    def test_dark_glass_is_dark(self):
        material = self.material(Document(), pbrMetallicRoughness={"metallicFactor": 0, "baseColorFactor": [0.01] * 3 + [1]},
                                 extensions={"KHR_materials_transmission": {"transmissionFactor": 1}})
        self.assertClose(material["baseColorFactor"][3], 0.92)

    def test_metal_does_not_transmit(self):
        self.assertEqual(self.glass(Document(), metallic=1).get("alphaMode", "OPAQUE"), "OPAQUE")

    def test_specular_glossiness_tells_paint_from_metal(self):
        red, gold = [0.8, 0.1, 0.1], [1, 0.77, 0.34]
        for diffuse, specular, color, metallic in (red, [0.04] * 3, red, 0), ([0] * 3, gold, gold, 1):
            factors = {"diffuseFactor": [*diffuse, 1], "specularFactor": specular, "glossinessFactor": 0.75}
            material = self.material(Document(), extensions={"KHR_materials_pbrSpecularGlossiness": factors})
            self.assertClose([*material["baseColorFactor"], material["metallicFactor"], material["roughnessFactor"]],
                             [*color, 1, metallic, 0.25], 0.002)

    def test_specular_glossiness_maps_are_converted_texel_by_texel_and_beat_the_fallback(self):
        doc = Document()
        maps = {"diffuseTexture": doc.texture(png([[(200, 50, 50), (0, 0, 0)]])),
                "specularGlossinessTexture": doc.texture(png([[(50, 50, 50, 55), (255, 220, 150, 205)]]))}
        material = self.material(doc, extensions={"KHR_materials_pbrSpecularGlossiness": maps},
                                 pbrMetallicRoughness={"baseColorTexture": doc.texture(png([[(0, 255, 0)]]))})
        self.assertClose(material["baseColorTexture"][0, :, :3], [[200, 50, 50], [255, 220, 150]], 1)
        self.assertClose(material["metallicRoughnessTexture"][0, :, 1:3], [[200, 0], [50, 255]], 1)

    def test_an_extension_s_image_is_used_and_ktx2_needs_a_fallback(self):
        ktx2, red = b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(80), (255, 0, 0, 255)
        images = {"EXT_texture_webp": webp(red), "MSFT_texture_dds": dds(struct.pack("<2HI", 0xF800, 0, 0), b"DXT1"),
                  "KHR_texture_basisu": ktx2}
        for name, image in images.items():
            doc = Document(extensionsRequired=[name])
            fallback = doc.image(png([[red]])) if image is ktx2 else None
            index = doc.add("textures", source=fallback, extensions={name: {"source": doc.image(image)}})
            material = self.material(doc, pbrMetallicRoughness={"baseColorTexture": {"index": index}})
            self.assertClose(material["baseColorTexture"][0, 0], red)
        doc["textures"][0]["source"] = None
        self.assertRegex(self.messages(doc.save()), r"warning\[unreadable-texture\].*KTX2.*PNG")

    def test_an_embedded_image_is_stored_where_a_file_is_only_referred_to(self):
        doc, image = Document(), png([[(1, 2, 3)]])
        doc.paint(normalTexture=doc.texture(image), occlusionTexture=doc.texture("scratch.png"))
        document, _ = self.exported(self.build(doc.save(), "--set", "textures.storage=reference"))
        self.assertEqual([image.get("uri") for image in document["images"]], [None, "scratch.png"])

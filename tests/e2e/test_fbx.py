"""FBX is read as its author saw it, in every version and encoding."""

import itertools
import json
import struct
from pathlib import Path

import numpy as np

from fbx_files import (CUBE, Scene, as_binary, as_text, bind, everything, fields, layer, legacy, morph, picture,
                       record)
from support import GEOMETRY_ONLY, volume
from test_import import ImportTest, as_people_save, write

CORNERS = np.reshape(CUBE, (8, 3))
UVS = layer("UV", "ByVertice", Name="first", UV=CUBE[:16])


def turn(axis, degrees):
    matrix, a, b = np.eye(3), (axis + 1) % 3, (axis + 2) % 3
    matrix[a, a] = matrix[b, b] = np.cos(np.radians(degrees))
    matrix[b, a] = np.sin(np.radians(degrees))
    matrix[a, b] = -matrix[b, a]
    return matrix


def euler(degrees, order="XYZ"):
    return np.linalg.multi_dot([turn(axis, degrees[axis]) for axis in map("XYZ".index, reversed(order))])


class FbxTest(ImportTest):
    def pack(self, scene):
        return self.compile(write("a.fbx", scene.binary()), *GEOMETRY_ONLY)

    def assertCorners(self, scene, wanted):
        triangles = self.export(self.pack(scene))
        distances = np.linalg.norm(triangles.reshape(-1, 1, 3) - np.reshape(wanted, (-1, 3)), axis=2)
        self.assertClose([distances.min(0).max(), distances.min(1).max()], 0)
        return triangles

    def named(self, scene, kind):
        return {item["name"]: item for item in self.facts(self.pack(scene))[kind]}


class Encodings(FbxTest):
    def test_every_version_and_encoding_gives_the_same_pack(self):
        scene = everything()
        files = as_people_save(scene.text()) | {"text 6": scene.text(6100).encode()}
        for form in itertools.product((6100, 7400, 7700), "<>", (False, True)):
            files[str(form)] = scene.binary(*form)
        packs = {label: Path(self.compile(write("a.fbx", data), *GEOMETRY_ONLY)).read_bytes() for label, data in files.items()}
        self.assertEqual([label for label, pack in packs.items() if pack != packs["plain"]], [])
        crate = self.facts("scene.spk")["nodes"][0]
        self.assertEqual((crate["name"], crate["properties"]), ('Caisse "é"', {"mass": 0.1, "tag": "wall", "tint": [1, 0, 1]}))

    def test_version_5_gives_its_hierarchy_and_materials(self):
        for data in as_text(legacy(), 5800), as_binary(legacy(), 5800):
            self.assertBox(write("a.fbx", data), (3, 1, 0), (4, 2, 1))
            self.assertEqual(self.facts("scene.spk")["materials"][0]["color"], [1, 0, 0, 1])

    def test_a_fault_is_named_with_its_place(self):
        text, binary = everything().text(), everything().binary()
        for data in text[:len(text) // 2], text[:text.index("Connections")], binary[:-20], binary[:25]:
            self.assertRefused(write("a.fbx", data), "cut-short")
        line = text[:text.index("Vertices")].count("\n") + 3
        self.assertRefused(write("a.fbx", text.replace("a: 0.0,", "a: 0,0,", 1)), "bad-model", "declares")
        self.assertRefused(write("a.fbx", text.replace("*24", "*21", 1)), "bad-model", f"line {line}:")
        self.assertRefused(write("a.fbx", text.replace(",-3,", ",-9,", 1)), "bad-index", "vertex 8 of 8")
        self.assertRefused(write("a.fbx", binary.replace(b"x\x9c", b"x\x9d", 1)), "bad-model", "at byte")

    def test_a_loop_of_parents_is_refused_and_nurbs_are_warned_of(self):
        scene = Scene()
        first = scene.cube("A")
        scene.add("Geometry", "Hull", "NurbsSurface", scene.add("Model", "Hull", "NurbsSurface"))
        self.assertRegex(self.messages(write("a.fbx", scene.text())), r"warning\[dropped-surface\].*'Hull'")
        scene.link(first, scene.cube("B", to=first))
        self.assertRefused(write("a.fbx", scene.text()), "bad-model", "loop")


class Transforms(FbxTest):
    def test_rotation_order_and_extra_rotations_count_only_when_active(self):
        angles, before, after = (10, 20, 30), (40, 0, 15), (5, 25, 0)
        scene, wanted = Scene(), []
        for i, (active, order) in enumerate(itertools.product((0, 1), ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"))):
            scene.cube(f"C{i}", LclRotation=angles, LclTranslation=(3 * i, 0, 0), PreRotation=before, PostRotation=after,
                       RotationActive=active, RotationOrder=i % 6)
            rotation = euler(before) @ euler(angles, order) @ euler(after).T if active else euler(angles)
            wanted.append(CORNERS @ rotation.T + (3 * i, 0, 0))
        self.assertCorners(scene, wanted)

    def test_pivots_hold_their_points_still(self):
        scene = Scene()
        scene.cube("A", LclScaling=(2, 2, 2), ScalingPivot=(1, 1, 1), LclRotation=(0, 0, 90), RotationPivot=(1, 0, 0))
        self.assertCorners(scene, (2 * CORNERS - 1 - (1, 0, 0)) @ turn(2, 90).T + (1, 0, 0))

    def test_each_kind_of_scale_inheritance(self):
        scale, rotation = np.diag([1, 2, 3]), turn(2, 30)
        for kind, axes in enumerate([rotation @ scale, scale @ rotation, rotation]):
            scene = Scene()
            rack = scene.add("Model", "Rack", "Null", properties={"Lcl Scaling": (1, 2, 3)})
            scene.cube("Crate", to=rack, LclRotation=(0, 0, 30), LclTranslation=(0, 1, 0), InheritType=kind)
            self.assertCorners(scene, CORNERS @ axes.T + (0, 2, 0))

    def test_a_geometric_transform_leaves_the_pivot_and_the_children_alone(self):
        scene = Scene()
        scene.cube("Handle", to=scene.cube("Door", GeometricTranslation=(5, 0, 0), GeometricScaling=(-1, 1, 1)))
        self.assertClose(volume(self.assertCorners(scene, [CORNERS, CORNERS + (4, 0, 0)])), 2)
        self.assertEqual(self.named(scene, "nodes")["Door"]["position"], [0, 0, 0])

    def test_far_off_vertices_keep_their_detail(self):
        scene, low = Scene(), np.array([500000.003, 20, -4512345.678])
        wall = scene.add("Model", "Wall", "Mesh")
        scene.mesh(wall, points=(CORNERS / 100 + low).ravel().tolist())
        scene.cube("Sign", to=wall, LclTranslation=tuple(low))
        self.assertCorners(scene, [CORNERS / 100 + low, CORNERS + low])


class Deformers(FbxTest):
    def test_a_skin_takes_the_pose_of_its_bones(self):
        for method, middle in ("Linear", (np.eye(3) + turn(2, 90)) / 2), ("DualQuaternion", turn(2, 45)):
            scene = Scene()
            still = scene.add("Model", "Still", "LimbNode")
            bent = scene.add("Model", "Bent", "LimbNode", properties={"Lcl Rotation": (0, 0, 90)})
            body = scene.mesh(scene.add("Model", "Body", "Mesh", properties={"Lcl Translation": (9, 0, 0)}))
            bind(scene, body, [(still, list(range(7)), 2.), (bent, list(range(7)), 2.)], method)
            self.assertCorners(scene, [*CORNERS[:7] @ middle.T, CORNERS[7] + (9, 0, 0)])

    def test_each_of_maya_s_instances_moves_its_copy_of_a_skin(self):
        scene = Scene()
        scene.add("SceneInfo", "Info", properties={"Original|ApplicationName": "Maya"})
        bone = scene.add("Model", "Bone", "LimbNode", properties={"Lcl Translation": (0, 3, 0)})
        first, second = (scene.add("Model", f"At{x}", "Mesh", properties={"Lcl Translation": (x, 0, 0)}) for x in (5, 9))
        body = scene.mesh(first)
        scene.link(body, second)
        bind(scene, body, [(bone, list(range(8)), 1.)])
        self.assertCorners(scene, [CORNERS + (5, 3, 0), CORNERS + (9, 3, 0)])

    def test_a_subdivision_surface_is_noted(self):
        for smoothness in 0, 3:
            scene = Scene()
            scene.cube("A", *fields(Smoothness=smoothness, PreviewDivisionLevels=2))
            said = self.call("scenec", write("a.fbx", scene.text()), *GEOMETRY_ONLY).stderr
            self.assertEqual("control meshes" in said, smoothness > 0)

    def test_blend_shapes_take_their_weights_between_the_nearest_two(self):
        for percent, wanted in (0., (0, 0, 0)), (25., (1, 0, 0)), (75., (1, 2, 0)):
            scene = Scene()
            morph(scene, scene.mesh(scene.add("Model", "Face", "Mesh")), percent, {50.: [2., 0., 0.], 100.: [0., 4., 0.]})
            self.assertCorners(scene, CORNERS + wanted)


class Nodes(FbxTest):
    def test_what_is_hidden_is_not_drawn_and_does_not_shine(self):
        for creator, drawn in ("", 1), ("Blender (stable FBX IO) - 4.2.0", 2):
            scene = Scene(creator)
            hidden = scene.cube("Hidden", Visibility=0.)
            scene.cube("Child", to=hidden)
            scene.cube("Apart", to=hidden, **{"Visibility Inheritance": 0})
            scene.link(scene.cube("Layered"), scene.add("CollectionExclusive", "L", "DisplayLayer", properties={"Show": 0}))
            scene.attribute("Light", "Unseen", {"Visibility": 0.})
            scene.attribute("Light", "Off", CastLight=0)
            facts = self.facts(self.pack(scene))
            self.assertEqual(facts["triangles"], 12 * drawn)
            self.assertFalse({light["name"] for light in facts["lights"]} & {"Unseen", "Off"})

    def test_a_lod_group_draws_one_level(self):
        scene = Scene()
        group = scene.attribute("LodGroup", "Rock")
        for name in "near", "far":
            scene.cube(name, to=group)
        self.assertEqual(list(self.named(scene, "nodes")), ["Rock", "Rock_LOD0", "Rock_LOD1"])
        self.assertEqual(self.facts("scene.spk")["triangles"], 12)

    def test_instances_share_a_mesh_unless_their_materials_differ(self):
        scene = Scene()
        models = [scene.add("Model", f"M{i}", "Mesh", properties={"Lcl Translation": (2 * i, 0, 0)}) for i in range(3)]
        geometry = scene.mesh(models[0])
        red, blue = (scene.add("Material", name, properties={"DiffuseColor": (i, 0, 0)}) for i, name in enumerate(("Red", "Blue")))
        for model, material in zip(models, (red, blue, red)):
            scene.link(geometry, model)
            scene.link(material, model)
        rays = ({"op": "ray", "origin": [2 * i + 0.5, 5, 0.5], "direction": [0, -1, 0]} for i in range(3))
        self.assertEqual([hit["material"] for hit in self.ask(self.pack(scene), *rays)], ["Red", "Blue", "Red"])
        self.assertEqual(self.facts("scene.spk")["stored_triangles"], 24)

    def test_lights_and_cameras_are_aimed_and_sized(self):
        scene = Scene(UnitScaleFactor=10.)
        target = scene.cube("Target")
        scene.attribute("Light", "Panel", {"Lcl Scaling": (5, 1, 20)}, LightType=3)
        scene.link(target, scene.attribute("Light", "Spot", {"Lcl Translation": (9, 0, 0)}, LightType=2, OuterAngle=80.),
                   "LookAtProperty")
        scene.attribute("Camera", "Lens", ApertureMode=3, FocalLength=25.4, FilmWidth=4., FilmHeight=3., GateFit=2,
                        AspectWidth=200., AspectHeight=100.)
        lights, camera = self.named(scene, "lights"), self.named(scene, "cameras")["Lens"]
        self.assertClose([*lights["Panel"]["size"], *lights["Panel"]["direction"]], [1, 4, 0, -1, 0])
        self.assertClose([*lights["Spot"]["direction"], lights["Spot"]["outer"]], [-1, 0, 0, 40])
        self.assertClose([*camera["direction"], camera["fov"]], [1, 0, 0, 90])


class Materials(FbxTest):
    def material(self, properties, textures=(), creator=""):
        scene = Scene(creator)
        material = scene.add("Material", "M", "", scene.cube("A", UVS), properties=properties)
        for on in textures:
            scene.texture(material, on, picture(128, 128, 255))
        return self.named(scene, "materials")["M"]

    def exported(self, scene):
        self.call("scenedump", self.pack(scene), "--export", "a.glb")
        data = Path("a.glb").read_bytes()
        return json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])

    def test_each_shader_gives_the_same_factors(self):
        def prefixed(prefix, **values):
            return {prefix + name: value for name, value in values.items()}

        red, glow = (1, 0, 0), (0, 1, 0)
        shaders = [
            prefixed("Maya|", base=.5, baseColor=red, metalness=.25, specularRoughness=.75, emission=2., emissionColor=glow),
            prefixed("Maya|", use_color_map=0., base_color=(.5, 0, 0), metallic=.25, roughness=.75, emissive=glow,
                     emissive_intensity=2.),
            prefixed("3dsMax|Parameters|", base_weight=.5, base_color=red, metalness=.25, roughness=.25, roughness_inv=1,
                     emission=.5, emit_color=glow, emit_luminance=4.),
            prefixed("3dsMax|Parameters|", base_weight=.5, base_color=red, base_metalness=.25, specular_roughness=.75,
                     emission_weight=.5, emission_color=glow, emission_luminance=4.),
            prefixed("3dsMax|main|", alphaMode=1, baseColor=(.5, 0, 0), metalness=.25, roughness=.75, emissionColor=(0, 2, 0)),
            prefixed("3dsMax|main|", useGlossiness=2, baseColor=(.5, 0, 0), metalness=.25, roughness=.75, emit_color=(0, 2, 0)),
            prefixed("", DiffuseColor=red, DiffuseFactor=.5, ReflectionFactor=.25, Shininess=6.25, EmissiveColor=glow,
                     EmissiveFactor=2.)]
        for properties in shaders:
            got = self.material(properties, creator="Blender (stable FBX IO) - 4.2.0")
            self.assertEqual([got[key] for key in ("color", "metallic", "roughness", "emission")],
                             [[.5, 0, 0, 1], .25, .75, [0, 2, 0]], properties)

    def test_an_emission_map_is_scaled_by_its_factor(self):
        for factor in 0., 3.:
            got = self.material({"EmissiveColor": (0, 0, 0), "EmissiveFactor": factor}, ["EmissiveColor"])
            self.assertEqual((got["emission"], len(got["maps"])), ([factor] * 3, factor > 0))

    def test_a_colour_map_replaces_the_colour_and_keeps_the_factor(self):
        got = self.material({"DiffuseColor": (0, 0, 0), "DiffuseFactor": .5}, ["DiffuseColor"])
        self.assertEqual(got["color"], [.5, .5, .5, 1])

    def test_a_map_on_a_pbr_emission_weight_replaces_the_weight(self):
        got = self.material({"Maya|baseColor": (1, 1, 1), "Maya|emission": 0., "Maya|emissionColor": (0, 1, 0)}, ["Maya|emission"])
        self.assertEqual((got["emission"], list(got["maps"])), ([0, 1, 0], ["emission"]))

    def test_a_transmission_map_becomes_the_alpha_of_a_blended_surface(self):
        for marker, slot in (("Maya|baseColor", "Maya|transmission"),
                             ("3dsMax|Parameters|emit_luminance", "3dsMax|Parameters|transparency_map")):
            scene = Scene()
            material = scene.add("Material", "M", "", scene.cube("A", UVS), properties={marker: 1.})
            scene.texture(material, slot, picture(255, 255, 255))
            pack = self.compile(write("a.fbx", scene.binary()), *GEOMETRY_ONLY, "--set", "textures.storage=uncompressed")
            self.assertEqual(self.facts(pack)["materials"][0]["alpha"], "blend")
            self.assertIn(bytes([255, 255, 255, 51]), Path(pack).read_bytes())

    def test_a_map_that_is_switched_off_is_left_out(self):
        for on in 0, 1:
            got = self.material({"Maya|use_color_map": on, "Maya|base_color": (0, 1, 0)}, ["Maya|TEX_color_map"])
            self.assertEqual((got["color"], len(got["maps"])), ([on, 1, on, 1], on))

    def test_a_texture_keeps_its_uv_set_wrapping_and_transform(self):
        scene = Scene()
        sets = [layer("UV", "ByVertice", i, Name=name, UV=CUBE[i:16 + i]) for i, name in enumerate("abc")]
        material = scene.add("Material", "M", "", scene.cube("A", *sets))
        scene.texture(material, "DiffuseColor", picture(1, 2, 3), UVSet="c", WrapModeU=1,
                      Scaling=(2, 3, 1), Translation=(.5, .25, 0))
        model = self.exported(scene)
        texture = model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
        placement = texture["extensions"]["KHR_texture_transform"]
        self.assertClose([texture["texCoord"], *placement["scale"], *placement["offset"]], [1, 2, 3, .5, -2.25])
        self.assertEqual((model["samplers"][0]["wrapS"], model["samplers"][0].get("wrapT", 10497)), (33071, 10497))

    def test_version_6_gives_textures_to_faces(self):
        scene = Scene()
        model = scene.cube("A", UVS, record("LayerElementTexture", 0, children=fields(
            MappingInformationType="ByPolygon", TextureId=[0, 1, -1] * 2)))
        scene.add("Material", "M", "", model)
        for shade in 0, 255:
            scene.texture(model, None, picture(shade, 0, 0))
        facts = self.facts(self.build(write("a.fbx", scene.text(6100))))
        self.assertEqual((sorted(len(material["maps"]) for material in facts["materials"]), len(facts["textures"])), ([0, 1, 1], 2))

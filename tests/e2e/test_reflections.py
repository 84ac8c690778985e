"""Reflection probes and the materials that ask for them, from the compiler to the picture."""

import json
import shutil
from pathlib import Path

import numpy as np

from gltf_files import Document, png
from second_reader import Pack
from support import GEOMETRY_ONLY, ROOT, ProgramTest, box, quad, write_obj

QUICK = {"texels_per_metre": 3, "samples": 8, "bounces": 1, "probe_spacing": 2, "daylight": False}
BAKE_ONLY = ("--no-vis", "--no-lod")
PAINTS = {"Black": "Kd 0 0 0", "Grey": "Kd 0.7 0.7 0.7", "Mirror": "Kd 1 1 1\nPm 1\nPr 0.02",
          "Brushed": "Kd 1 1 1\nPm 1\nPr 0.4", "Red": "Kd 0 0 0\nKe 1 0 0", "Blue": "Kd 0 0 0\nKe 0 0 1",
          "Iron": "Kd 0.3 0.3 0.3\nPm 1\nPr 0.02"}


def room(low, high):
    """Its walls and ceiling, and its floor."""
    faces = box(low, high)[:, ::-1]
    return np.delete(faces, [4, 5], axis=0), faces[4:6]


def poster(x, half=0.5):
    return quad((x - half, 1, -1.99), (x + half, 1, -1.99), (x + half, 2, -1.99), (x - half, 2, -1.99))


def lamp(x, **more):
    return {"type": "point", "position": [x, 2.2, 0.5], "candela": 50, **more}


def turned(points, degrees):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points, float) @ np.array([[c, 0, -s], [0, 1, 0], [s, 0, c]])


class ReflectionTest(ProgramTest):
    def scene(self, objects, light=(), **more):
        return {"inputs": [write_obj("a.obj", objects, PAINTS)], "light": {**QUICK, **dict(light)}, **more}

    def bake(self, objects, light=(), **more):
        return self.compile(self.scene(objects, light, **more), *BAKE_ONLY)

    def probes(self, pack):
        return self.facts(pack).get("reflections", {}).get("probes", [])

    def spots(self, pack, *looks, mode="specular"):
        """The mean colour of a narrow view, for each (eye, target) or (eye, target, state)."""
        views = [{"eye": list(eye), "target": list(target), "fov": 2, "size": [4, 4], "mode": mode, **dict(*state)}
                 for eye, target, *state in looks]
        return [picture.mean(axis=(0, 1)) for picture, _ in self.render(pack, *views)]

    def gallery(self, floor="Mirror"):
        walls, ground = room((-3, 0, -2), (3, 3, 2))
        return {"Walls": (walls, "Black"), "Floor": (ground, floor), "Left": (poster(-1.5), "Red"),
                "Right": (poster(1.5), "Blue")}

    def two_rooms(self, **more):
        """One floor runs under the wall between them."""
        walls, ground = room((-4, 0, -2), (4, 3, 2))
        return {"Walls": (walls, "Grey"), "Floor": (ground, "Mirror"),
                "Between": (box((-0.05, -0.1, -2.1), (0.05, 3.1, 2.1)), "Grey"), **more}


EYE = (0.5, 1.5, 1.5)
LEFT_IMAGE, RIGHT_IMAGE, BETWEEN_IMAGES = ((x, -1.5, -2) for x in (-1.5, 1.5, 0))


class Placement(ReflectionTest):
    def test_the_box_of_a_probe_under_a_bench_ends_with_the_bench(self):
        objects = {"Floor": (box((-20, -1, -20), (20, 0, 20)), "Mirror"), "Bench": (box((-5, 0.4, -0.6), (5, 0.5, 0.6)), "Grey")}
        probe = self.probes(self.bake(objects, {"texels_per_metre": 1, "sky": [1, 1, 1]},
                                      reflections={"max_probes": 1, "probes": [{"position": [0, 0.25, 0]}]}))[0]
        np.testing.assert_array_less(np.sort(np.subtract(probe["high"], probe["low"])), [0.5, 2.5, 13])

    def test_no_probe_stands_inside_two_sided_furniture(self):
        objects = {**self.gallery(), "Sofa": (box((-1, 0.1, -0.4), (1, 0.7, 0.4)), "Brushed")}
        pack = self.bake(objects, rules=[{"node": "Sofa", "two_sided": True}])
        positions = np.array([probe["position"] for probe in self.probes(pack)])
        self.assertFalse((abs(positions - (0, 0.4, 0)) < (1, 0.3, 0.4)).all(axis=1).any(), positions)

    def test_a_matte_scene_gets_no_probes_unless_it_asks(self):
        objects = self.gallery("Grey")
        names = {section["name"] for section in self.facts(self.bake(objects))["sections"]}
        self.assertEqual({name for name in names if "REFLECTION" in name}, set())
        self.assertEqual(len(self.probes(self.bake(objects, reflections={"everywhere": True}))), 1)

    def test_a_box_is_turned_as_its_room_is_and_ignores_the_furniture(self):
        objects = {**self.gallery(), "Table": (box((-1, 0.6, -0.5), (0.4, 0.7, 0.5)), "Black")}
        pack = self.bake({name: (turned(shape, 25), paint) for name, (shape, paint) in objects.items()})
        probe = self.probes(pack)[0]
        axes = np.array([probe["axis_x"], probe["axis_y"], np.cross(probe["axis_x"], probe["axis_y"])])
        corners = turned(np.array([probe["low"], probe["high"]]) @ axes + probe["position"], -25)
        self.assertClose(np.sort(corners, axis=0), [(-3, 0, -2), (3, 3, 2)], 0.02)

    def test_each_room_gets_a_probe_and_the_budget_holds(self):
        walls, ground = room((0, 0, 0), (3, 2.5, 3))
        objects = {f"{name}{i}": (shape + (3.2 * i, 0, 0), paint) for i in range(5)
                   for name, shape, paint in (("Walls", walls, "Grey"), ("Floor", ground, "Mirror"))}
        light = {"lights": [lamp(1)]}
        rooms = [probe["position"][0] // 3.2 for probe in self.probes(self.bake(objects, light))]
        self.assertEqual(sorted(rooms), [0, 1, 2, 3, 4])
        facts = self.facts(self.bake(objects, light, reflections={"max_probes": 3, "max_megabytes": 0.1}))["reflections"]
        self.assertEqual(len(facts["probes"]), 3)
        self.assertLessEqual(facts["bytes"], 100_000)

    def test_artists_add_probes_by_rule_and_by_position(self):
        scene = self.scene(self.gallery(), reflections={"probes": [{"position": [2, 1, 0]}]},
                           rules=[{"node": "Spot", "reflection_probe": True, "skip": True}])
        scene["inputs"].append({"path": write_obj("b.obj", {"Cube": box((0, 0, 0), (0.1, 0.1, 0.1))}),
                                "name": "Spot", "position": [-2, 1.5, 0]})
        placed = [probe["position"] for probe in self.probes(self.compile(scene, *BAKE_ONLY)) if probe["placed"]]
        self.assertClose(placed, [(2, 1, 0), (-2, 1.5, 0)])
        said = self.call("scenec", "scene.json", "-o", "b.spk", "--set", "reflections.max_probes=1", status=1).stderr
        self.assertIn("reflections.max_probes", said)

    def test_threads_the_cache_and_shards_give_the_same_bytes(self):
        scene = self.scene(self.two_rooms(), {"lights": [lamp(-2, group="west"), lamp(2)]})
        plain = Path(self.compile(scene, *BAKE_ONLY, "-j", 1)).read_bytes()
        for shard in 1, 2:
            self.call("scenec", "scene.json", *BAKE_ONLY, "--cache", "cache", "--shard", f"{shard}/2")
        self.assertEqual(Path(self.compile(scene, *BAKE_ONLY, "-j", 3, "--cache", "cache")).read_bytes(), plain)

        scene["light"]["lights"][1] = lamp(3)
        self.compile(scene, *BAKE_ONLY, "--cache", "cache", "--report", "report.json")
        cached = {stage["name"]: stage["cached"] for stage in json.loads(Path("report.json").read_text())["assets"][0]["stages"]}
        self.assertEqual((cached["probe layout"], cached["reflections"]), (True, False))


class Pictures(ReflectionTest):
    def test_a_mirror_shows_things_where_they_are(self):
        pack = self.bake(self.gallery())
        self.assertClose(self.spots(pack, (EYE, LEFT_IMAGE), (EYE, RIGHT_IMAGE), (EYE, BETWEEN_IMAGES)),
                         [(1, 0, 0), (0, 0, 1), (0, 0, 0)], 0.05)

    def test_a_second_reader_finds_the_posters_in_the_probe(self):
        pack = Pack(Path(self.bake(self.gallery())).read_bytes())
        for target, color in ((-1.5, 1.5, -2), (1, 0, 0)), ((1.5, 1.5, -2), (0, 0, 1)), ((0, 1.5, 2), (0, 0, 0)):
            self.assertClose(pack.reflection(0, target - pack.reflection_probes[0]["position"]), color, 0.02)

    def test_rules_keep_a_surface_from_reflecting_or_from_being_reflected(self):
        pack = self.bake(self.gallery(), rules=[{"node": "Left", "reflected": False}])
        self.assertClose(self.spots(pack, (EYE, LEFT_IMAGE), (EYE, RIGHT_IMAGE)), [(0, 0, 0), (0, 0, 1)], 0.05)
        self.assertEqual(self.probes(self.bake(self.gallery(), rules=[{"node": "Floor", "reflects": False}])), [])

    def test_nothing_is_reflected_through_a_wall(self):
        cube = box((-0.1, 1, -0.1), (0.1, 1.2, 0.1))
        objects = self.two_rooms(**{"Glow": (poster(-2, 1.5), "Red"), "Dim": (poster(2), "Blue"),
                                    "West-dyn": (cube - (0.3, 0, 0), "Mirror"), "East-dyn": (cube + (0.3, 0, 0), "Mirror")})
        for rules in [], [{"node": "Floor", "lighting": "probes"}]:
            pack = self.bake(objects, rules=rules)
            looks = [((side * 0.3, 1.1, 1.5), target) for side in (-1, 1)
                     for target in ((side * 0.3, 1.1, 0), (side * 0.3, 0, 0))]
            west_cube, west_floor, east_cube, east_floor = self.spots(pack, *looks)
            self.assertEqual((west_cube[2], east_cube[0]), (0, 0))
            self.assertGreater(min(west_cube[0], east_cube[2]), 0.002)
            if not rules:  # a floor that is lit at its four corners has no place to say more
                self.assertEqual((west_floor[2], east_floor[0]), (0, 0))
                self.assertGreater(min(west_floor[0], east_floor[2]), 0.002)

    def test_a_probe_that_goes_out_of_sight_fades_out(self):
        walls, ground = room((-4, 0, -2), (4, 3, 2))
        glow = quad((-3.9, 2.9, -1.9), (-0.1, 2.9, -1.9), (-0.1, 2.9, 1.9), (-3.9, 2.9, 1.9))
        objects = {"Walls": (walls, "Grey"), "Floor": (ground, "Mirror"), "Glow": (glow, "Red"),
                   "Between": (box((-0.05, -0.1, -2.1), (0.05, 3.1, 1)), "Grey")}
        probes = [{"position": [-0.4, 0.5, -0.5]}, {"position": [3.8, 2.8, -1.8]}]
        pack = self.bake(objects, {"lights": [lamp(2, candela=3)]}, reflections={"max_probes": 2, "probes": probes})
        picture, _ = self.render(pack, {"eye": [0.5, 1.2, 0.5], "target": [0.5, 0, 0.5], "up": [0, 0, 1], "fov": 38,
                                        "size": [200, 200], "mode": "specular", "samples": 1})[0]
        red = picture[..., 0] / picture.sum(axis=2)
        self.assertGreater(np.ptp(red[:, -10]), 0.3)
        self.assertLess(np.abs(np.diff(red, axis=0)).max(), 0.1)

    def test_the_ground_before_a_door_reflects_the_sky_and_not_the_room(self):
        hut = np.concatenate([box((-2, 0, -2), (-1.9, 3, 2)), box((1.9, 0, -2), (2, 3, 2)), box((-2, 0, -2), (2, 3, -1.9)),
                              box((-2, 3, -2), (2, 3.1, 2)), box((-2, 0, 1.9), (-0.5, 3, 2)), box((0.5, 0, 1.9), (2, 3, 2))])
        ground = quad((-9, 0, -9), (-9, 0, 9), (9, 0, 9), (9, 0, -9))
        pack = self.bake({"Hut": (hut, "Grey"), "Ground": (ground, "Mirror")}, {"sky": [1, 1, 1]},
                         reflections={"probes": [{"position": [0, 1.5, 0.5]}]})
        looks = [((0.5, 2, z), (0, 0, z + 0.3)) for z in (2.1, 2.3, 2.6)]
        self.assertClose(self.spots(pack, *looks), 1, 0.15)

    def test_but_the_floor_of_its_porch_does_not_reflect_the_sky_through_the_roof(self):
        hut = np.concatenate([box((-2, 0, -2), (-1.9, 3, 2)), box((1.9, 0, -2), (2, 3, 2)), box((-2, 0, -2), (2, 3, -1.9)),
                              box((-2, 3, -2), (2, 3.1, 5)), box((-2, 0, 1.9), (-0.5, 3, 2)), box((0.5, 0, 1.9), (2, 3, 2))])
        ground = quad((-9, 0, -9), (-9, 0, 9), (9, 0, 9), (9, 0, -9))
        pack = self.bake({"Hut": (hut, "Black"), "Ground": (ground, "Mirror")}, {"sky": [1, 1, 1]},
                         reflections={"probes": [{"position": [0, 1.5, 0.5]}]})
        looks = [((0, 2, z + 0.1), (0, 0, z)) for z in (2.1, 2.2, 2.3)]
        self.assertLess(np.max(self.spots(pack, *looks)), 0.3)

    def test_a_lone_object_does_not_reflect_itself(self):
        cube = {"Cube": (box((-0.5, -0.5, -0.5), (0.5, 0.5, 0.5)), "Iron")}
        pack = self.bake(cube, {"sky": [1, 1, 1]}, reflections={"max_probes": 1})
        read = Pack(Path(pack).read_bytes())
        self.assertClose(read.reflection(0, -np.array(read.reflection_probes[0]["position"])), 1, 0.02)

    def test_an_object_on_open_ground_reflects_the_sky_and_a_matte_neighbour_but_not_itself(self):
        objects = {"Ground": (quad((-30, 0, -30), (-30, 0, 30), (30, 0, 30), (30, 0, -30)), "Grey"),
                   "Car": (box((-2, 0.2, -1), (2, 3, 1)), "Iron"), "Sign": (box((-1, 0, 9), (1, 4, 9.2)), "Red")}
        read = Pack(Path(self.bake(objects, {"sky": [1, 1, 1], "texels_per_metre": 0.5, "probe_spacing": 8})).read_bytes())
        self.assertGreater(len(read.reflection_probes), 0)
        for number, probe in enumerate(read.reflection_probes):
            position = np.array(probe["position"])
            if position[1] < 2.5:
                self.assertClose(read.reflection(number, (0, 2.8, 0) - position)[0], 1, 0.05)
        self.assertLess(min(read.reflection(number, (0, 2, 9) - np.array(probe["position"]))[2]
                            for number, probe in enumerate(read.reflection_probes)), 0.5)

    def test_a_dim_floor_that_reaches_only_an_outdoor_probe_does_not_reflect_the_sky(self):
        """Probes are reached through cut-outs, so this hatch stands for a crack that lets no light in."""
        walls, ground = room((-1, 0, -1), (1, 2, 1))
        rim = np.concatenate([box((side, 2, -2)[::way], (side + 1.5, 2.1, 2)[::way])
                              for side in (-2, 0.5) for way in (1, -1)])
        objects = {"Walls": (np.delete(walls, [4, 5], axis=0), "Grey"), "Floor": (ground, "Brushed"), "Rim": (rim, "Black"),
                   "Hatch": (box((-1.5, 2.05, -1.5), (1.5, 2.2, 1.5)), "Black")}
        red = lamp(0, position=[0.5, 1, 0], candela=0.5, color=[1, 0, 0])
        pack = self.bake(objects, {"sky": [0, 0, 1000], "lights": [red]}, rules=[{"node": "Hatch", "alpha_mode": "mask"}],
                         reflections={"probes": [{"position": [0, 3, 0]}], "max_probes": 1})
        self.assertLess(self.spots(pack, ((0, 1, 0.5), (0, 0, 0)))[0][2], 0.01)

    def test_reflections_follow_groups_down_and_up(self):
        rules = [{"material": "Red", "light_group": "red"}, {"material": "Blue", "light_group": "blue"}]
        for floor in "Mirror", "Brushed":
            lit = self.bake(self.gallery(floor), rules=rules)
            red, blue = self.spots(lit, (EYE, LEFT_IMAGE), (EYE, RIGHT_IMAGE))
            state = {"groups": {"red": 3, "blue": 0}}
            brighter, off = self.spots(lit, (EYE, LEFT_IMAGE, state), (EYE, RIGHT_IMAGE, state))
            self.assertClose([brighter[0] / red[0], off[2] / blue[2]], [3, 0], 0.1)

        dark = self.bake(self.gallery("Brushed"), {"groups": {"red": 0, "blue": 0}}, rules=rules)
        off, on = self.spots(dark, (EYE, LEFT_IMAGE), (EYE, LEFT_IMAGE, {"groups": {"red": 1}}))
        self.assertClose([off[0], on[0] / red[0]], [0, 1], 0.3)

    def test_a_spawned_prop_reflects_the_level(self):
        self.compile(write_obj("prop.obj", {"Tray": (box((-0.3, 0, -0.3), (0.3, 0.02, 0.3)), "Mirror")}, PAINTS),
                     "--preset", "prop", out="prop.spk")
        pack = self.bake(self.gallery("Black"), reflections={"everywhere": True})
        state = {"spawn": [{"pack": "prop.spk", "position": [-0.5, 0.01, -0.25]}]}
        self.assertClose(self.spots(pack, (EYE, LEFT_IMAGE, state)), [(1, 0, 0)], 0.1)

    def test_without_probes_the_sky_is_reflected_only_where_it_is_seen(self):
        walls, ground = room((4, 0, -2), (8, 3, 2))
        objects = {"Terrace": (quad((-2, 0, -2), (-2, 0, 2), (0, 0, 2), (0, 0, -2)), "Mirror"),
                   "Walls": (walls, "Grey"), "Floor": (ground, "Mirror")}
        pack = self.bake(objects, {"sky": [0, 0, 5], "lights": [lamp(6, color=[1, 0, 0])]}, reflections={"enabled": False})
        outside, inside = self.spots(pack, ((-1, 1, 1), (-1, 0, 0)), ((6, 1, 1), (6, 0, 0)))
        self.assertClose([outside[2], inside[2]], [5, 0], 0.3)

    def test_a_pack_of_release_1_0_draws_its_specular_light(self):
        shutil.copy(ROOT / "tests/golden/yard.spk", "yard.spk")
        [(lit, _), (specular, _)] = self.render("yard.spk", *({"size": [16, 16], "mode": mode} for mode in ("lit", "specular")))
        self.assertTrue(0 < specular.sum() < lit.sum())


class Materials(ReflectionTest):
    def pane(self, name, sky=1, **material):
        """Four metres wide, facing +Z under an even sky. Without a bake, nothing shades it."""
        doc = Document()
        corners = quad((-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0))
        mesh = doc.mesh(doc.accessor(corners), material=doc.add("materials", **material))
        doc.add("nodes", mesh=mesh)
        return self.compile({"inputs": [doc.save()], "light": {"sky": [sky] * 3}}, *GEOMETRY_ONLY, out=name)

    def shown(self, mode, degrees=0, color=0, metallic=0, roughness=0.05, alpha=1, **more):
        pbr = {"baseColorFactor": [color] * 3 + [alpha], "metallicFactor": metallic, "roughnessFactor": roughness}
        pack = self.pane("pane.spk", pbrMetallicRoughness=pbr, **more)
        return self.spots(pack, (turned((0, 0, 3), degrees), (0, 0, 0)), mode=mode)[0][1]

    def test_white_reflects_all_of_an_even_sky(self):
        coat = {"KHR_materials_clearcoat": {"clearcoatFactor": 1}}
        for metallic, roughness, extensions in (0, 0.05, {}), (1, 0.6, {}), (0.5, 1, coat):
            self.assertClose(self.shown("lit", 50, 1, metallic, roughness, extensions=extensions), 1, 0.02)

    def test_the_extensions_set_what_is_reflected_head_on(self):
        for extensions, wanted in (({}, 0.04), ({"specular": {"specularFactor": 0.5}}, 0.02), ({"ior": {"ior": 2}}, 1 / 9),
                                   ({"clearcoat": {"clearcoatFactor": 1}}, 0.078)):
            named = {f"KHR_materials_{name}": value for name, value in extensions.items()}
            self.assertClose(self.shown("specular", extensions=named), wanted, 0.006)

    def test_glass_reflects_by_fresnel_whatever_its_alpha(self):
        glass = {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}
        self.assertClose(self.shown("specular", **glass), 0.04, 0.006)
        self.assertClose(self.shown("specular", 75, **glass), 0.04 + 0.96 * (1 - np.cos(np.radians(75))) ** 5, 0.03)
        self.assertClose(self.shown("specular", alpha=0.1, alphaMode="BLEND"), 0.04, 0.006)

    def finishes(self, source):
        return {material["name"]: material for material in self.facts(self.compile(source, *GEOMETRY_ONLY))["materials"]}

    def test_a_map_decides_whether_its_material_is_glossy(self):
        doc = Document()
        for name, pixels in ("Rough", [(0, 220, 0)] * 2), ("Worn", [(0, 220, 0), (0, 60, 0)]), ("Iron", [(0, 220, 255)] * 2):
            doc.paint(name=name, pbrMetallicRoughness={"metallicRoughnessTexture": doc.texture(png([pixels]))})
        self.assertEqual({name: material["glossy"] for name, material in self.finishes(doc.save()).items()},
                         {"Rough": False, "Worn": True, "Iron": True})

    def test_a_finish_takes_the_means_of_its_maps(self):
        doc = Document()
        image = doc.texture(png([[(255, 51, 0, 255), (0, 51, 0, 51)]]))
        doc.paint(name="M", extensions={
            "KHR_materials_specular": {"specularTexture": image, "specularColorTexture": image},
            "KHR_materials_clearcoat": {"clearcoatFactor": 0.8, "clearcoatTexture": image,
                                        "clearcoatRoughnessFactor": 1, "clearcoatRoughnessTexture": image}})
        got = self.finishes(doc.save())["M"]
        self.assertClose([got["specular"], *got["f0"], got["clearcoat"], got["clearcoat_roughness"]],
                         [0.6, 0.02, 0.04 * 0.033, 0, 0.4, 0.2], 0.001)

    def test_an_mtl_shines_only_if_it_says_how(self):
        paints = {"Plain": "Kd 1 1 1", "NoHighlight": "Ns 200\nKs 1 1 1\nillum 1", "Dull": "Ns 200\nKs 0 0 0",
                  "Faint": "Ns 200\nKs 0.1", "Shiny": "Ns 250\nKs 0.5 0.5 0.5\nillum 2"}
        source = write_obj("a.obj", {name: (box((i, 0, 0), (i + 1, 1, 1)), name) for i, name in enumerate(paints)}, paints)
        got = self.finishes(source)
        self.assertClose([got[name]["specular"] for name in paints], [0, 0, 0, 0.2, 1])
        self.assertClose(got["Shiny"]["roughness"], (2 / 252) ** 0.25)
        Path("a.mtl").write_text("# Blender 4.2.0 MTL File: 'None'\n" + Path("a.mtl").read_text())
        self.assertClose(self.finishes(source)["Shiny"]["roughness"], 0.5)

    def test_fine_bumps_do_not_sparkle_as_the_eye_moves(self):
        tilts = np.random.default_rng(3).integers(88, 168, (64, 64, 2))
        doc = Document()
        corners = quad((-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0))
        material = doc.add("materials", pbrMetallicRoughness={"roughnessFactor": 0.05},
                           normalTexture=doc.texture(png(np.dstack([tilts, np.full((64, 64), 255)]))))
        doc.add("nodes", mesh=doc.mesh(doc.accessor(corners), {"TEXCOORD_0": doc.accessor(corners[..., :2] / 4)},
                                       material=material))
        sun = {"type": "sun", "direction": [0, 0, -1], "lux": 1}
        pack = self.compile({"inputs": [doc.save()], "light": {"lights": [sun]}}, *GEOMETRY_ONLY)
        views = [{"eye": [x, 0, 20], "target": [x, 0, 0], "fov": 8, "size": [32, 32], "mode": "specular"} for x in (0, 0.03, 0.06)]
        for picture, _ in self.render(pack, *views):
            self.assertLess(picture.max(), 20 * picture.mean())

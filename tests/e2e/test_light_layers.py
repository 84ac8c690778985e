"""The layered bake: any mix of its layers is that scene's plain bake, and the cache keeps each group apart."""

import json
from pathlib import Path

import numpy as np

from second_reader import Pack
from support import ROOT, ProgramTest, box, quad, write_obj, write_png

FLAGS = ("--no-vis", "--no-lod")
PAINTS = {"white": "Kd .7 .7 .7", "red": "Kd .7 .3 .2", "glow": "Kd 0 0 0\nKe 30 30 30", "glass": "Kd 1 1 1\nd .1"}
QUICK = {"texels_per_metre": 3, "samples": 32, "bounces": 2, "sky": [0, 0, 0], "probe_spacing": 2}


def lamp(x, candela=50, **more):
    return {"type": "point", "position": [x, 1.6, 0.2], "candela": candela, **more}


def corridor(count, leaf="Leaf{}-door", paint="white"):
    """Rooms of 3 m along +x, with a doorway between each two. `leaf` names what fills it, if anything does."""
    objects = {"Shell": (box((0, 0, -1.5), (3 * count, 2.5, 1.5))[:, ::-1], "white")}
    for i in range(1, count):
        spans = [((-0.1, -1.6), (2.6, -0.5)), ((-0.1, 0.5), (2.6, 1.6)), ((2, -0.5), (2.6, 0.5))]
        wall = np.concatenate([box((3 * i - 0.1, *low), (3 * i + 0.1, *high)) for low, high in spans])
        objects[f"Wall{i}"] = wall, "red"
        if leaf:
            objects[leaf.format(i)] = box((3 * i - 0.03, -0.02, -0.52), (3 * i + 0.03, 2.02, 0.52)), paint
    return objects


def floor_of(room):
    return [(3 * room + x, 0, z) for x in np.linspace(0.7, 2.3, 4) for z in (-1.1, 0, 1.1)]


class LayerTest(ProgramTest):
    def scene(self, objects, rules=(), **light):
        return {"inputs": [write_obj("model.obj", objects, PAINTS)], "rules": list(rules), "light": {**QUICK, **light}}

    def bake(self, objects, rules=(), **light):
        self.compile(self.scene(objects, rules, **light), *FLAGS)

    def light(self, points, **state):
        rays = ({"op": "light", "origin": np.add(point, (0, 0.002, 0)), "direction": [0, -1, 0], **state}
                for point in points)
        return np.array([answer["irradiance"] for answer in self.ask("scene.spk", *rays)])

    def rooms(self, count, **state):
        """The mean colour of each room's floor."""
        points = [point for room in range(count) for point in floor_of(room)]
        return self.light(points, **state).reshape(count, -1, 3).mean(1)

    def assertWithin(self, got, wanted, share):
        np.testing.assert_allclose(got, wanted, rtol=share)


class Groups(LayerTest):
    def test_a_mix_of_groups_is_the_plain_bake_of_that_mix(self):
        objects = {**corridor(2, None), "Panel": (quad((4, 2.4, -1), (5, 2.4, -1), (5, 2.4, 0), (4, 2.4, 0)), "glow")}
        self.bake(objects, [{"material": "glow", "emission_scale": 2}],
                  lights=[lamp(1, color=[1, 0.5, 0.2]), lamp(5, 2), lamp(2, 20, bake="indirect")])
        wanted = self.rooms(2)
        self.bake(objects, [{"material": "glow", "light_group": "panel"}],
                  lights=[lamp(1, group="a"), lamp(5, 2), lamp(2, 20, bake="indirect", group="b"),
                          lamp(4, 5000, group="c")])
        self.assertWithin(self.rooms(2, groups={"a": [1, 0.5, 0.2], "c": 0, "panel": 2}), wanted, 0.04)

    def test_a_group_is_right_in_a_room_that_it_barely_reaches(self):
        aside = {"position": [1, 2, 1.2]}
        self.bake(corridor(3, None), lights=[lamp(1, **aside)], samples=128)
        wanted = self.rooms(3)
        self.bake(corridor(3, None), lights=[lamp(1, group="a", **aside)], samples=128)
        self.assertLess(wanted[2].max(), wanted[0].max() / 100)
        self.assertWithin(self.rooms(3), wanted, 0.2)

    def test_the_denoiser_carries_no_light_into_a_dim_room(self):
        light = {"lights": [lamp(1, position=[1, 2, 1.2])], "samples": 128}
        self.bake(corridor(3, None), denoise=False, **light)
        wanted = self.rooms(3)
        self.bake(corridor(3, None), **light)
        self.assertWithin(self.rooms(3), wanted, 0.3)

    def test_a_face_without_texels_bounces_a_group_too(self):
        rules = [{"node": "Wall1", "lighting": "probes"}]
        self.bake(corridor(2, None), rules, lights=[lamp(2, bake="indirect")])
        wanted = self.rooms(1)
        self.bake(corridor(2, None), rules, lights=[lamp(2, bake="indirect", group="a")])
        self.assertWithin(self.rooms(1), wanted, 0.05)

    def test_skies_and_suns_light_terrain_and_probes(self):
        write_png("flat.png", np.zeros((9, 9), np.uint8))
        write_png("dusk.png", np.full((4, 8, 3), 255, np.uint8))
        sun = {"type": "sun", "direction": [0, -1, 0], "lux": 1000, "group": "day"}
        light = {**QUICK, "texels_per_metre": 1, "sky": [10, 20, 30], "sky_group": "day", "lights": [sun],
                 "skies": [{"sky": "dusk.png", "sky_intensity": 0.001, "group": "dusk"}], "groups": {"day": 0}}
        self.compile({"terrain": {"heightmap": "flat.png", "size": [8, 8], "height": [0, 1], "position": [0, 0, 0]},
                      "light": light}, *FLAGS)
        for state, wanted in ({}, np.full(3, np.pi / 1000)), ({"day": 2}, 2000 + 2 * np.pi * np.array([10, 20, 30])):
            self.assertWithin(self.light([(4, 0, 4)], groups=state)[0], wanted, 0.01)
            [probe] = self.ask("scene.spk", {"op": "probe", "point": [4, 1, 4], "normal": [0, 1, 0], "groups": state})
            self.assertWithin(probe["irradiance"], wanted, 0.1)

    def test_a_scene_without_groups_or_doors_has_no_layers(self):
        self.bake(corridor(1), lights=[lamp(1)])
        names = {section["name"] for section in self.facts("scene.spk")["sections"]}
        self.assertEqual({name for name in names if "LAYER" in name or "GROUP" in name}, set())

    def test_a_reader_of_the_specification_sums_the_layers_to_the_stored_lightmap(self):
        pack = Pack((ROOT / "tests/golden/groups.spk").read_bytes())
        summed = pack.sum_layers(pack.light_groups["factor"], [1])
        words = pack.light_texels.reshape(*summed.shape[:3], 1).astype(int)
        steps = 2.0 ** ((words >> 27) - 24) * pack.light_pages["scale"][:, None, None, None]
        self.assertGreater(np.isfinite(summed).mean(), 0.5)
        self.assertLess(np.nanmax(abs(summed / steps - (words >> [0, 9, 18] & 511))), 0.501)


class Doors(LayerTest):
    def test_each_state_of_two_doors_is_the_plain_bake_of_that_state(self):
        lights = [lamp(1), lamp(8, 5, color=[0.2, 0.5, 1])]
        states = [[], [1], [2], [1, 2]]
        self.bake(corridor(3), lights=lights)
        got = [self.rooms(3, closed=[f"Leaf{i}-door" for i in closed]) for closed in states]
        for closed, rooms in zip(states, got):
            objects = corridor(3, "Leaf{}")
            self.bake({name: shape for name, shape in objects.items() if name[0] != "L" or int(name[4]) in closed},
                      lights=lights)
            np.testing.assert_allclose(rooms, self.rooms(3), rtol=0.08, atol=1e-4, err_msg=str(closed))

    def test_no_light_shows_under_a_closed_door_nor_a_line_under_an_open_one(self):
        across = [(x, 0, 0.1) for x in np.linspace(2.5, 3.5, 21)]
        self.bake(corridor(2, None), lights=[lamp(1.5)], texels_per_metre=5, samples=128)
        wanted = self.light(across)
        self.bake(corridor(2), lights=[lamp(1.5)], texels_per_metre=5, samples=128)
        self.assertWithin(self.light(across), wanted, 0.08)
        self.assertLess(self.light(across[11:], closed=["Leaf1-door"]).max(), wanted.mean() / 100)
        self.assertWithin(self.light([(2.965, 0, 0.1)], closed=["Leaf1-door"]), wanted[9:10], 0.5)

    def test_no_light_shows_under_a_closed_door_where_the_floor_is_not_cut(self):
        # Only a strip at the foot of this leaf meets the floor, and that is too low to be cut under.
        objects = corridor(2)
        objects["Leaf1-door"] = np.concatenate([box((2.97, 0.08, -0.52), (3.03, 2.02, 0.52)),
                                                box((2.96, -0.02, -0.52), (3.04, 0.1, 0.52))]), "white"
        self.bake(objects, lights=[lamp(1.5)], texels_per_metre=5)
        dark = self.light([(x, 0, 0.1) for x in np.linspace(3.05, 3.5, 10)], closed=["Leaf1-door"])
        self.assertLess(dark.max(), self.light([(2.5, 0, 0.1)]).mean() / 100)

    def test_glass_and_a_door_without_a_shadow_stop_no_light(self):
        for paint, rules in ("glass", []), ("white", [{"node": "Leaf*", "shadow": False}]):
            self.bake(corridor(2, paint=paint), rules, lights=[lamp(1)])
            self.assertWithin(self.rooms(2, closed=["Leaf1-door"]), self.rooms(2), 0.001)


class Cache(LayerTest):
    def build(self, x, *flags, out="scene.spk", **light):
        lights = [lamp(x, group="a"), lamp(4, group="b"), lamp(7)]
        self.compile(self.scene(corridor(3), lights=lights, texels_per_metre=2, samples=8, **light), *FLAGS, *flags, out=out)
        return Path(out).read_bytes() if Path(out).exists() else None

    def entries(self):
        return {path for path in Path("cache").rglob("*") if path.is_file()}

    def test_a_second_bake_redoes_only_what_changed_and_equals_a_clean_one(self):
        first = self.build(1, "--cache", "cache")
        kept = self.entries()
        self.assertEqual(self.build(2, "--cache", "cache"), self.build(2, "-j", "1"))
        self.assertNotEqual(self.build(2, "--cache", "cache"), first)
        self.assertEqual(len(self.entries() - kept), 3, "the build, the light stage and one group")

        dimmed = self.build(2, "--cache", "cache", "--report", "report.json", groups={"a": 0.3})
        stages = {stage["name"]: stage["cached"] for stage in json.loads(Path("report.json").read_text())["assets"][0]["stages"]}
        self.assertTrue(stages["light"])
        self.assertEqual(dimmed, self.build(2, groups={"a": 0.3}))

    def test_shards_give_the_same_pack(self):
        for shard in 1, 2, 3:
            self.build(1, "--cache", "cache", "--shard", f"{shard}/3")
        self.assertEqual(self.build(1, "--cache", "cache"), self.build(1))

"""Shadow masks, shadow maps and the highlights of baked lamps, against closed forms."""

import itertools
from pathlib import Path

import numpy as np

from support import GEOMETRY_ONLY, ProgramTest, box, quad, write_obj, write_png

BAKE = ("--no-vis", "--no-lod", "--set", "reflections.enabled=false")
QUICK = {"texels_per_metre": 4, "samples": 16, "bounces": 0, "sky": [0, 0, 0]}
MATERIALS = {"Matte": "Kd 0.5 0.5 0.5", "Metal": "Kd 1 1 1\nPm 1\nPr 0.4", "Amber": "Kd 1 0.5 0.1\nd 0.5"}
NOON = {"type": "sun", "direction": [0, -1, 0], "lux": 1000}
SKY = 150  # lux


def floor(half, y=0):
    return quad((-half, y, -half), (-half, y, half), (half, y, half), (half, y, -half))


def lamp(*position, **more):
    return {"type": "point", "position": position, "candela": 100, **more}


def lux_on_floor(light, x, z):
    offset = np.subtract(light["position"], (x, 0, z))
    return light["candela"] * offset[1] / np.linalg.norm(offset) ** 3


def doorway():
    """A wall across x = 0, with a door in the middle."""
    return {"Left": box((-0.1, 0, -5), (0.1, 4, -0.6)), "Right": box((-0.1, 0, 0.6), (0.1, 4, 5)),
            "Lintel": box((-0.1, 2.2, -0.6), (0.1, 4, 0.6)), "Leaf-door": box((-0.03, 0, -0.6), (0.03, 2.2, 0.6))}


def from_above(x, z, y=0.3, metres=0.1, side=8, **more):
    """Looks down on a square of the plane y = 0."""
    return {"eye": [x, y, z], "target": [x, y - 1, z], "up": [0, 0, -1], "size": [side, side], "mode": "light",
            "fov": np.degrees(2 * np.arctan(metres / 2 / y)), **more}


class ShadowTest(ProgramTest):
    def bake(self, objects, *lights, flags=BAKE, rules=(), out="scene.spk", **light):
        objects = {name: shape if isinstance(shape, tuple) else (shape, "Matte") for name, shape in objects.items()}
        scene = {"inputs": [write_obj("a.obj", objects, MATERIALS)], "rules": rules,
                 "light": {**QUICK, "lights": lights, **light}}
        return self.compile(scene, *flags, out=out)

    def pictures(self, pack, *views):
        return [picture[..., 1] for picture, _ in self.render(pack, *views)]

    def means(self, pack, *views):
        return np.array([picture.mean() for picture in self.pictures(pack, *views)])

    def lamps_at(self, pack, *points):
        """For each point of the floor, {light: (visibility, doors)}."""
        answers = self.ask(pack, *({"op": "shadow", "origin": [x, 0.01, z], "direction": [0, -1, 0]} for x, z in points))
        return [{one["light"]: (one["visibility"], one["doors"]) for one in answer["lamps"]} for answer in answers]


class Masks(ShadowTest):
    def test_only_a_scene_with_something_glossy_or_movable_gets_them(self):
        def channels(objects, bake="all", **light):
            return self.facts(self.bake(objects, lamp(0, 2, 0, bake=bake), **light))["shadow_masks"]["channels"]
        plain, glossy = {"Floor": floor(1)}, {"Floor": (floor(1), "Metal")}
        self.assertEqual([channels(plain), channels(glossy), channels({**plain, "Box-dyn": box((0, 1, 0), (1, 2, 1))}),
                          channels(plain, shadow_masks=True), channels(glossy, shadow_masks=False),
                          channels(glossy, "indirect")], [0, 1, 1, 1, 0, 0])

    def test_they_hold_a_shadow_and_name_the_doors_on_the_way(self):
        pack = self.bake({"Floor": floor(5), **doorway()}, lamp(-2, 2, 0))
        self.assertEqual(self.lamps_at(pack, (-3, 3), (2, 0), (2, 4)), [{0: (1, [])}, {0: (1, ["Leaf-door"])}, {}])

    def test_among_many_lamps_each_keeps_its_own_ground_and_none_is_credited_with_another_s_light(self):
        lamps = [lamp(x, 1, z) for x, z in itertools.product(range(-6, 7, 4), repeat=2)]
        pack = self.bake({"Floor": (floor(8), "Metal"), "Wall": box((-0.2, 0, -9), (0.2, 3, 9))}, *lamps)
        under = self.lamps_at(pack, *(light["position"][::2] for light in lamps))
        self.assertClose([found[i][0] for i, found in enumerate(under)], 1, 0.01)
        points = [(x, z) for x, z in np.random.default_rng(1).uniform(-8, 8, (600, 2)).tolist() if abs(x) > 0.5]
        for (x, _), found in zip(points, self.lamps_at(pack, *points)):
            self.assertEqual([i for i in found if lamps[i]["position"][0] * x < 0], [])

    def test_threads_and_shards_give_the_same_bytes(self):
        def bake(*flags):
            lamps = [lamp(x, 2, z, radius=0.2) for x, z in itertools.product((-3, 1, 3), (-2, 2))]
            return self.bake({"Floor": floor(5), **doorway()}, *lamps, flags=(*BAKE, *flags), texels_per_metre=6)
        alone = Path(bake("-j", 1)).read_bytes()
        for shard in "1/2", "2/2":
            bake("--cache", "cache", "--shard", shard)
        self.assertEqual(Path(bake("--cache", "cache", "-j", 3)).read_bytes(), alone)


class Highlights(ShadowTest):
    def test_a_baked_lamp_shines_as_one_at_run_time_does_and_follows_its_group_and_doors(self):
        objects = {"Floor": (floor(5), "Metal"), **doorway()}
        view = {"eye": [4, 1, 0], "target": [2, 0, 0], "fov": 10, "size": [16, 16], "mode": "specular"}
        live, = self.pictures(self.bake(objects, lamp(-2, 2, 0, bake="none")), view)
        baked, half, closed = self.pictures(self.bake(objects, lamp(-2, 2, 0, group="hall")), view,
                                            dict(view, groups={"hall": 0.5}), dict(view, closed=["Leaf-door"]))
        self.assertGreater(live.min(), 2)
        self.assertClose(baked / live, 1, 0.03)
        self.assertClose(half / live, 0.5, 0.02)
        self.assertLess(closed.max(), 0.01 * live.min())


class Movers(ShadowTest):
    SLAB = box((-0.6, 2, -0.6), (0.6, 2.1, 0.6))

    def test_they_take_a_baked_sun_away_once_with_masks_or_without(self):
        objects = {"Floor": floor(6), "Slab-dyn": self.SLAB, "Roof": self.SLAB * (2, 1, 2) + (4, 2, 0),
                   "Under-dyn": self.SLAB + (4, 0, 0), "Ghost-dyn": self.SLAB - (3, 0, 0)}
        for masks in True, False:
            pack = self.bake(objects, NOON, sky=[SKY / np.pi] * 3, shadow_masks=masks,
                             rules=[{"node": "Ghost*", "shadow": False}])
            self.assertClose(self.means(pack, *(from_above(x, 0) for x in (0, 4, -3))), [SKY, 0.9 * SKY, 1000 + SKY], 15)

    def test_they_take_only_the_lamp_that_they_hide_as_bright_as_it_now_is(self):
        above, aside = lamp(0, 3, 0, group="above"), lamp(4, 1, 0)
        pack = self.bake({"Floor": floor(5), "Slab-dyn": self.SLAB}, above, aside)
        views = from_above(0, 0), from_above(0, 0, groups={"above": 0.3}), from_above(0, 3)
        self.assertClose(self.means(pack, *views), [lux_on_floor(aside, 0, 0)] * 2 +
                         [lux_on_floor(above, 0, 3) + lux_on_floor(aside, 0, 3)], 0.25)

    def test_they_take_light_that_came_through_glass_in_its_own_colour(self):
        pack = self.bake({"Floor": floor(6), "Slab-dyn": self.SLAB, "Pane": (floor(2, 3), "Amber")}, NOON,
                         sky=[SKY / np.pi] * 3, shadow_masks=True)
        (shaded, _), (lit, _) = self.render(pack, from_above(0, 0), from_above(1.2, 0))
        self.assertClose((lit - shaded).mean(axis=(0, 1)), [750, 625, 525], 15)

    def test_a_closed_door_does_not_take_the_same_light_twice(self):
        own = lamp(3, 2, 0)
        pack = self.bake({"Floor": floor(5), **doorway()}, lamp(-2, 2, 0, candela=1000), own)
        self.assertClose(self.means(pack, from_above(2, 0, closed=["Leaf-door"])) / lux_on_floor(own, 2, 0), 1, 0.05)

    def test_they_and_spawned_props_receive_the_levels_shadow_with_a_sharp_edge(self):
        level = {"Floor": floor(6, -1), "Roof": box((0, 3, -3), (3, 3.1, 3))}
        plate = box((-1, -0.1, -1), (1, 0, 1))
        self.compile(write_obj("plate.obj", {"Plate": plate}), "--preset", "prop", out="plate.spk")
        for objects, more in ({**level, "Plate-dyn": plate}, {}), (level, {"spawn": [{"pack": "plate.spk"}]}):
            pack = self.bake(objects, NOON, sky=[SKY / np.pi] * 3)
            lit, shaded = self.means(pack, from_above(-0.15, 0, **more), from_above(0.15, 0, **more))
            self.assertClose([lit - shaded, shaded], [1000, 0.85 * SKY], 30)
            below, = self.means(pack, from_above(-0.5, 0, **more) | {"eye": [-0.5, -0.5, 0], "target": [-0.5, -1, 0]})
            self.assertLess(below, SKY)

    def test_a_lantern_does_not_put_out_its_lamp(self):
        light = lamp(0, 2, 0)
        pack = self.bake({"Floor": floor(3), "Lantern-dyn": box((-0.2, 1.8, -0.2), (0.2, 2.2, 0.2))}, light)
        self.assertClose(self.means(pack, from_above(1, 0)) / lux_on_floor(light, 1, 0), 1, 0.03)


class LampsAtRunTime(ShadowTest):
    CORNERS = [{"eye": [0, 1.5, 0], "target": [x, y, z], "size": [64, 64], "fov": 80, "mode": "light"}
               for x, y, z in ((2, 0, 2), (-2, 3, -2), (-2, 0, 2), (2, 3, -2))]

    def test_no_light_gets_into_a_room_of_single_faces_from_near_or_far(self):
        objects = {"Room": box((-2, 0, -2), (2, 3, 2))[:, ::-1], "Ground": floor(300, -0.01)}
        pack = self.bake(objects, dict(NOON, direction=[0.5, -0.6, -0.3]), lamp(-4, 2, 3), flags=GEOMETRY_ONLY)
        from_afar = {"eye": [0, 1.5, 200], "target": [0, 1.5, 0], "fov": 0.4, "size": [16, 16], "mode": "light"}
        self.assertLess(np.max(self.pictures(pack, *self.CORNERS)), 10)
        self.assertLess(self.means(pack, from_afar)[0], 1)

    def test_a_lamp_in_a_room_shades_nothing_not_even_its_corners(self):
        pack = self.bake({"Room": box((-2, 0, -2), (2, 3, 2))[:, ::-1]}, lamp(0.7, 2.6, -0.4), flags=GEOMETRY_ONLY)
        for picture in self.pictures(pack, *self.CORNERS):
            beside = np.minimum(np.minimum(picture[1:-1, :-2], picture[1:-1, 2:]),
                                np.minimum(picture[:-2, 1:-1], picture[2:, 1:-1]))
            self.assertGreater((picture[1:-1, 1:-1] / beside).min(), 0.9)

    def test_a_shadow_starts_at_its_casters_foot_and_holds_still_as_the_eye_moves(self):
        objects = {"Floor": floor(100), "Wall": box((-0.02, 0, -5), (0, 1, 5))}
        pack = self.bake(objects, dict(NOON, direction=[1, -1, 0]), flags=GEOMETRY_ONLY)
        foot, *edges = self.pictures(pack, from_above(0.012, 0, metres=0.02),
                                     *(from_above(1, z, metres=0.2, side=32) for z in (0, 0.3717, 1.9)))
        self.assertEqual(foot.max(), 0)
        self.assertClose(edges[0].mean() / (1000 / np.sqrt(2)), 0.5, 0.1)
        self.assertClose(np.mean(edges[1:], axis=(1, 2)), edges[0].mean(), 10)

    def test_a_cut_out_casts_the_shadow_of_its_shape(self):
        write_png("leaf.png", np.array([[(0, 99, 0, 255), (0, 99, 0, 0)]], "u1").repeat(16, axis=0).repeat(16, axis=1))
        Path("leaf.mtl").write_text("newmtl Leaf\nmap_Kd leaf.png\nmap_d leaf.png\n")
        corners = "".join(f"v {2 * u - 1} 2 {1 - 2 * v}\nvt {u} {v}\n" for u, v in ((0, 0), (1, 0), (1, 1), (0, 1)))
        Path("leaf.obj").write_text(f"mtllib leaf.mtl\nusemtl Leaf\n{corners}f 1/1 2/2 3/3 4/4\n")
        scene = {"inputs": ["leaf.obj", write_obj("floor.obj", {"Floor": floor(3)})], "light": {"lights": [NOON]}}
        self.assertClose(self.means(self.compile(scene, *GEOMETRY_ONLY), from_above(-0.5, 0), from_above(0.5, 0)),
                         [0, 1000], 1)

    def test_a_hill_shades_the_ground_behind_it(self):
        heights = np.zeros((65, 65), "u2")
        heights[:, 30:35] = 65535
        write_png("hill.png", heights)
        terrain = {"heightmap": "hill.png", "size": [64, 64], "height": [0, 8]}
        pack = self.compile({"terrain": terrain, "light": {"lights": [dict(NOON, direction=[1, -1, 0])]}}, *GEOMETRY_ONLY)
        self.assertClose(self.means(pack, from_above(25, 32), from_above(39, 32), from_above(46, 32)), [707, 0, 707], 2)

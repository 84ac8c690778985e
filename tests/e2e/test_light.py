"""Baked light, from a scene file to the `light` and `probe` questions, against closed forms."""

from pathlib import Path

import numpy as np

from support import ProgramTest, box, quad, write_obj, write_png

UP = np.array([0.0, 1, 0])
FLAGS = ("--no-vis", "--no-lod")
PLAN = np.array([(x, 0, z) for x in np.linspace(-1.7, 1.7, 6) for z in np.linspace(-1.7, 1.7, 6)])
PAINTS = {"grey": "Kd .5 .5 .5", "white": "Kd 1 1 1", "glow": "Kd .5 .5 .5\nKe 1 1 1", "glass": "Kd 1 0 0\nd .5"}


def floor(half, y=0):
    return quad((-half, y, -half), (-half, y, half), (half, y, half), (half, y, -half))


def room(low, high):
    return box(low, high)[:, ::-1]


def lamp(position, candela=100, **more):
    return {"type": "point", "position": list(position), "candela": candela, **more}


def sun(direction, lux=1000, **more):
    return {"type": "sun", "direction": list(direction), "lux": lux, **more}


def from_lamp(position, points, candela=100):
    way = np.subtract(position, points)
    return candela * way[:, 1] / np.linalg.norm(way, axis=1) ** 3


class LightTest(ProgramTest):
    def scene(self, objects, rules=(), **light):
        painted = {name: shape if isinstance(shape, tuple) else (shape, "grey") for name, shape in objects.items()}
        light = {"texels_per_metre": 5, "samples": 16, "bounces": 0, "sky": [0, 0, 0], "probe_spacing": 4, **light}
        return {"inputs": [write_obj("model.obj", painted, PAINTS)], "rules": list(rules), "light": light}

    def bake(self, objects, rules=(), **light):
        self.compile(self.scene(objects, rules, **light), *FLAGS)

    def light(self, points, normal=UP):
        normal = np.array(normal, dtype=float)
        rays = ({"op": "light", "origin": point + normal / 500, "direction": -normal} for point in np.array(points))
        return np.array([answer["irradiance"] for answer in self.ask("scene.spk", *rays)])

    def probe(self, point, normal):
        return np.array(self.ask("scene.spk", {"op": "probe", "point": point, "normal": normal})[0]["irradiance"])

    def assertWithin(self, got, wanted, share):
        np.testing.assert_allclose(got, np.broadcast_to(wanted, np.shape(got)), rtol=share)

    def warnings(self, objects, *flags, status=0, **light):
        self.compile(self.scene(objects, **light), *FLAGS, "--no-light")
        return self.call("scenec", "scene.json", "-o", "scene.spk", *FLAGS, *flags, status=status).stderr


class Sources(LightTest):
    def test_many_lamps_add_up(self):
        places = np.random.default_rng(0).uniform((-6, 1.5, -6), (6, 4, 6), (80, 3))
        self.bake({"Floor": floor(2)}, lights=[lamp(place) for place in places], samples=128)
        self.assertWithin(self.light(PLAN)[:, 0], sum(from_lamp(place, PLAN) for place in places), 0.04)

    def test_an_area_light_is_a_glowing_panel_of_the_same_candela(self):
        self.bake({"Floor": floor(2), "Panel": (floor(0.5, 1.5)[:, ::-1], "glow")}, samples=64)
        glowing = self.light(PLAN)
        panel = lamp((0, 1.5, 0), 1, type="area", direction=[0, -1, 0], size=[1, 1])
        self.bake({"Floor": floor(2)}, lights=[panel], samples=64)
        self.assertWithin(self.light(PLAN), glowing, 0.04)

    def test_a_lamp_with_a_radius_has_a_penumbra(self):
        for radius, low, high in (0, 0, 0.01), (0.5, 0.15, 0.35):
            self.bake({"Floor": floor(2), "Shade": floor(2, 2) + (2, 0, 0)}, samples=64, texels_per_metre=12,
                      lights=[lamp((0, 4, 0), radius=radius)])
            share = self.light([(0.2, 0, 0)])[0, 0] / (100 / 16)
            self.assertTrue(low <= share <= high, share)

    def test_each_bounce_adds_the_albedo_again(self):
        for bounces in 1, 3:
            self.bake({"Room": (room((-2, 0, -2), (2, 2, 2)), "glow")}, bounces=bounces, texels_per_metre=3, samples=32)
            wanted = np.pi * (2 - 0.5**bounces)
            self.assertWithin(self.light(PLAN).mean(), wanted, 0.02)
            self.assertWithin(self.probe([0, 1, 0], [1, 0, 0]), wanted, 0.1)

    def test_a_light_is_baked_wholly_indirectly_or_not_at_all(self):
        got = {}
        for mode in "all", "indirect", "none":
            self.bake({"Room": room((-2, 0, -2), (2, 3, 2))}, lights=[lamp((0, 2, 0), bake=mode)], bounces=1,
                      texels_per_metre=3)
            got[mode] = self.light(PLAN)[:, 0]
        self.assertWithin(got["indirect"] + from_lamp((0, 2, 0), PLAN), got["all"], 0.06)
        self.assertEqual(got["none"].max(), 0)
        self.assertWithin(self.probe([0, 1, 0], UP), 100, 0.01)

    def test_glass_tints_a_shadow(self):
        self.bake({"Floor": floor(2), "Pane": (floor(3, 1), "glass")}, lights=[sun((0, -1, 0))])
        self.assertWithin(self.light(PLAN), (750, 500, 500), 0.01)

    def test_the_world_ends_at_a_sky_surface(self):
        self.bake({"Floor": floor(2), "Lid": floor(50, 1)[:, ::-1], "Beyond": floor(50, 2)},
                  [{"node": "Lid", "sky": True}], lights=[sun((0, -1, 0))], sky=[100, 100, 100])
        self.assertWithin(self.light(PLAN), 1000 + 100 * np.pi, 0.01)

    def test_six_faces_light_the_sides_that_face_them(self):
        colors = np.array([(1, 0, 0), (0, 1, 1), (0, 1, 0), (1, 0, 1), (0, 0, 1), (1, 1, 0)])
        for i, color in enumerate(colors):
            write_png(f"{i}.png", np.full((4, 4, 3), color * 255, np.uint8))
        self.bake({"Box": box((-1, -1, -1), (1, 1, 1))}, sky=[f"{i}.png" for i in range(6)], samples=64)
        for i, color in enumerate(colors):
            normal = np.roll((1 - 2 * (i % 2), 0, 0), i // 2)
            own = 0.5541  # the form factor of one face from a cube's centre
            wanted = np.pi * (own * color + (1 - own) / 2)
            self.assertWithin(self.light([normal], normal)[0], wanted, 0.06)

    def test_a_sun_of_one_pixel_keeps_its_energy_and_direction(self):
        pixels = np.zeros((64, 128, 4), np.uint8)
        pixels[16, 96] = 128, 128, 128, 128 + 13  # 4096 nits, half way up the sky toward +X
        rows = b"".join(b"\2\2\0\x80" + b"".join(b"\x80" + row[:, k].tobytes() for k in range(4)) for row in pixels)
        Path("sky.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 64 +X 128\n" + rows)
        self.bake({"Box": box((-1, -1, -1), (1, 1, 1))}, sky="sky.hdr")
        down = np.pi * 16.5 / 64
        lux = 4096 * (np.pi / 64) ** 2 * np.sin(down)
        self.assertWithin(self.light([UP]), lux * np.cos(down), 0.05)
        self.assertWithin(self.light([(1, 0, 0)], (1, 0, 0)), lux * np.sin(down), 0.05)
        self.assertEqual(self.light([(-1, 0, 0)], (-1, 0, 0)).max(), 0)


class Finish(LightTest):
    def test_no_light_passes_a_wall_of_any_thickness(self):
        for thickness, rules in (0, ()), (0.03, ()), (0.3, ()), (0.03, [{"node": "*", "two_sided": True}]):
            wall = box((0.07, 0, -2.1), (0.07 + thickness, 3, 2.1))
            self.bake({"Room": room((-3, 0, -2), (3, 2.9, 2)), "Wall": wall}, rules, lights=[lamp((-2, 1.5, 0))],
                      bounces=1, texels_per_metre=4, probe_spacing=1.5)
            foot = [(0.075 + thickness, 0, z) for z in np.linspace(-1.99, 1.99, 30)]
            self.assertLess(self.light(foot).max(), 0.05, thickness)
            self.assertLess(self.probe([0.3 + thickness, 1, 0], [-1, 0, 0]).max(), 0.05)
            self.assertGreater(self.probe([-0.2, 1, 0], [-1, 0, 0]).min(), 10)

    def test_daylight_stays_out_of_a_two_sided_hut_on_open_ground(self):
        self.bake({"Ground": floor(3), "Hut": box((-1.53, -0.1, -1.53), (1.53, 2.4, 1.53))},
                  [{"node": "*", "two_sided": True}], sky=[1000] * 3, texels_per_metre=4, samples=32)
        edge = [(x, 0, z) for x in (-1.52, 1.52) for z in np.linspace(-1.52, 1.52, 20)]
        self.assertLess(self.light(edge).max(), 1)

    def test_a_crate_leaves_no_dark_fringe(self):
        for rules in (), [{"node": "Crate", "two_sided": True}]:
            self.bake({"Floor": floor(2), "Crate": box((-0.33, 0.001, -0.33), (0.33, 0.5, 0.33))}, rules,
                      lights=[sun((0, -1, 0))])
            foot = [(0.335, 0, z) for z in np.linspace(-0.33, 0.33, 9)]
            self.assertWithin(self.light(foot), 1000, 0.05)

    def test_a_floor_that_crosses_a_wall_on_texel_centres_leaves_no_dark_band(self):
        self.bake({"Room": room((-2, -1, -2), (2, 3, 2)), "Floor": floor(2)}, lights=[lamp((0, 2, 0))], texels_per_metre=4)
        for axis in (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1):
            foot = 2 * np.array(axis) + (0, 0.01, 0)
            self.assertWithin(self.light([foot], np.negative(axis)), 100 * 2 / 8**1.5, 0.2)

    def test_coincident_faces_and_decals_are_not_black(self):
        self.bake({"Floor": floor(2), "Copy": floor(2), "Rug": floor(1.1, 0.003)}, lights=[sun((0, -1, 0))])
        self.assertWithin(self.light([(x, 0, 0.1) for x in np.linspace(1.11, 1.9, 20)]), 1000, 0.01)

    def test_a_seam_at_a_t_junction_is_stitched(self):
        left = quad((-2, 0, -2), (-2, 0, 2), (0, 0, 2), (0, 0, -2))
        right = quad((0, 0, -1.9), (0, 0, 1.77), (2, 0, 2.5), (2, 0, -1))
        self.bake({"Left": left, "Right": right}, lights=[lamp((0.3, 1.1, 0))], texels_per_metre=4)
        near, far = (self.light([(x, 0, z) for z in np.linspace(-1.5, 1.5, 50)]) for x in (-1e-4, 1e-4))
        self.assertWithin(near, far, 0.02)

    def test_the_denoiser_smooths_bounce_and_keeps_a_shadow_sharp(self):
        spread = {}
        for denoise in False, True:
            self.bake({"Floor": floor(3), "Roof": floor(3, 1) + (3, 0, 0)}, lights=[sun((0, -1, 0))], bounces=2,
                      sky=[100] * 3, denoise=denoise)
            spread[denoise] = self.light([(0.7, 0, z) for z in np.linspace(-0.8, 0.8, 9)])[:, 0].std()
        self.assertLess(spread[True], spread[False] / 3)
        lit, shaded = self.light([(-0.35, 0, 0), (0.35, 0, 0)])[:, 0]
        self.assertGreater(lit - shaded, 990)

    def test_a_tiny_object_and_a_moving_one_are_lit(self):
        self.bake({"Floor": floor(2), "Pea": box((0, 1, 0), (0.01, 1.01, 0.01)), "Cart-dyn": box((1, 0, 1), (1.5, 1, 1.5))},
                  lights=[sun((0, -1, 0))], probe_spacing=1)
        self.assertWithin(self.light([(0.005, 1.01, 0.005), (1.2, 1, 1.2), (1.2, 0, 1.2)]), 1000, 0.08)

    def test_terrain_and_a_model_shade_each_other(self):
        write_png("ridge.png", np.tile(np.array([0] * 8 + [255] + [0] * 8, np.uint8), (17, 1)))
        scene = self.scene({"Mat": floor(0.5, 0.2) + (10.5, 0, 4), "Roof": floor(1, 1) + (2, 0, 8)},
                           lights=[sun((1, -1, 0))], texels_per_metre=3)
        self.compile({**scene, "terrain": {"heightmap": "ridge.png", "size": [16, 16], "height": [0, 5]}}, *FLAGS)
        mat, under_roof, in_the_open = self.light([(10.5, 0.2, 4), (3, 0, 8), (3, 0, 12)])[:, 0]
        self.assertLess(mat, 1)
        self.assertLess(under_roof, 0.005 * in_the_open)
        self.assertWithin(in_the_open, 1000 / np.sqrt(2), 0.02)

    def test_threads_do_not_change_the_bytes(self):
        scene = self.scene({"Room": room((-2, 0, -2), (2, 2, 2))[2:], "Lamp": (box((0, 0, 0), (0.4, 1, 0.4)), "glow")},
                           lights=[sun((1, -0.5, 0), 10)], bounces=2, directional=True)
        packs = [Path(self.compile(scene, *FLAGS, "-j", count)).read_bytes() for count in (1, 3)]
        self.assertEqual(*packs)


class Messages(LightTest):
    def test_a_black_scene_says_why(self):
        hall = {"Room": room((-2, 0, -2), (2, 2, 2))}
        self.assertRegex(self.warnings(hall), r"dark-scene.*nothing gives light")
        self.assertRegex(self.warnings(hall, sky=[9, 9, 9]), r"dark-scene.*only the sun and the sky")
        self.assertRegex(self.warnings(hall, lights=[lamp((0, 1, 0), 1e-4)]), r"dark-scene.*too weak")
        self.assertNotIn("warning", self.warnings(hall, lights=[lamp((0, 1, 0), 1)]))

    def test_a_lamp_inside_its_bulb_is_pointed_out(self):
        said = self.warnings({"Floor": floor(2), "Bulb": box((0.9, 1.9, -0.1), (1.1, 2.1, 0.1))}, lights=[lamp((1, 2, 0))])
        self.assertRegex(said, r"light-shut-in.*\(1, 2, 0\)")

    def test_impossible_settings_are_refused_with_a_remedy(self):
        said = self.warnings({"Floor": floor(5000)}, status=1, texels_per_metre=50)
        self.assertRegex(said, r"lightmap-too-large.*texels_per_metre")
        Path("sky.hdr").write_text("#?RADIANCE\nnot a picture")
        said = self.warnings({"Floor": floor(1)}, "--set", "light.sky=sky.hdr", status=1)
        self.assertRegex(said, r"bad-sky.*sky\.hdr")

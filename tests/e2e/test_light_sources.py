"""Default daylight, lamps that lie in faces, where probes go, and how the bake spends its rays."""

import numpy as np

from support import box, quad, write_obj, write_png
from test_light import FLAGS, PLAN, UP, LightTest, floor, from_lamp, lamp, room, sun

HALL = room((-2, 0, -2), (2, 2.5, 2))
YARD = {"Ground": floor(5), "House": box((-2, 0, -2), (2, 3, 2))}


class Daylight(LightTest):
    def decide(self, objects, *flags, rules=(), **light):
        """The compiler's words, and the names of the pack's lights."""
        scene = self.scene(objects, rules, **light)
        del scene["light"]["sky"]
        self.compile(scene, *FLAGS, "--no-light")
        said = self.call("scenec", "scene.json", "-o", "scene.spk", *FLAGS, "--no-light", *flags)
        return said.stdout + said.stderr, [light["name"] for light in self.facts("scene.spk")["lights"]]

    def test_signs_and_indicators_leave_the_daylight(self):
        for size in 0.02, 1:
            said, lights = self.decide({**YARD, "Sign": (box((0, 1, 2), (size, 1 + size, 2.02)), "glow")})
            self.assertEqual(lights, ["Default sun"])
            self.assertIn("too little to light it", said)

    def test_a_room_that_its_own_panel_lights_gets_no_daylight(self):
        objects = {"Room": HALL, "Panel": (floor(0.3, 2.4)[:, ::-1], "glow")}
        said, lights = self.decide(objects)
        self.assertEqual(lights, [])
        self.assertIn("lit by its own emission", said)
        self.assertEqual(self.decide(objects, daylight=True)[1], ["Default sun"])

    def test_a_glowing_sea_leaves_its_island_the_daylight_but_a_model_that_glows_all_over_needs_none(self):
        island = box((-2, -1, -2), (2, 0.5, 2))
        self.assertEqual(self.decide({"Sea": (floor(50), "glow"), "Island": island})[1], ["Default sun"])
        self.assertEqual(self.decide({"Sea": (floor(50), "glow"), "Island": (island, "glow")})[1], [])

    def test_a_plain_tree_beside_a_larger_model_that_glows_gets_daylight(self):
        rock, tree = box((-2, 0, -2), (2, 2, 2)), box((20, 0, 0), (22, 3, 2))
        self.assertEqual(self.decide({"Rock": (rock, "glow"), "Tree": tree})[1], ["Default sun"])

    def test_a_glow_that_is_painted_on_a_model_leaves_the_daylight_unless_it_is_indoors(self):
        write_png("paint.png", np.full((4, 4, 3), 255, "u1"))
        eyes, body = box((-0.5, 1, -0.5), (0.5, 1.5, 0.5)), box((-1, 0, -1), (1, 0.5, 1))
        for maps, rest, wanted in ("map_Ke paint.png", body, ["Default sun"]), ("", body, []), ("map_Ke paint.png", HALL, []):
            model = write_obj("a.obj", {"Rest": (rest, "grey"), "Eyes": (eyes, "eyes")},
                              {"grey": "Kd .5 .5 .5", "eyes": f"Ke 9 9 9\n{maps}"})
            model.write_text("vt 0 0\n" + model.read_text().replace("f -3 -2 -1", "f -3/1 -2/1 -1/1"))
            lights = self.facts(self.compile({"inputs": [model]}, *FLAGS, "--no-light"))["lights"]
            self.assertEqual([light["name"] for light in lights], wanted)

    def test_emission_that_moves_lights_nothing_and_so_leaves_the_daylight(self):
        self.assertEqual(self.decide({"Room": HALL, "Panel-dyn": (floor(1, 2.4)[:, ::-1], "glow")})[1], ["Default sun"])

    def test_a_prop_gets_no_sun_and_no_sky(self):
        self.assertEqual(self.decide(YARD, "--preset", "prop")[1], [])
        self.assertEqual(self.probe([0, 9, 0], UP).max(), 0)

    def test_a_dark_scene_names_its_cause(self):
        led = {"Led": (box((0, 1, 1.9), (0.02, 1.02, 1.92)), "glow")}
        self.assertRegex(self.warnings({"Room": HALL, **led}), r"dark-scene.*emission is too faint")
        self.assertRegex(self.warnings({"Room": HALL, **led}, sky=[9, 9, 9]), r"dark-scene.*only the sun and the sky")
        self.assertRegex(self.warnings({"Floor": floor(2)}, lights=[sun((0, 1, 0))]), r"dark-scene.*shines upward")
        self.assertRegex(self.warnings({"Floor": floor(2)}, sky=[1e-5] * 3), r"dark-scene.*sky is too dim")
        self.assertRegex(self.warnings({"Floor": floor(2)}, lights=[lamp((0, 1, 0), 0)]), r"dark-scene.*strength of 0")


class Lamps(LightTest):
    def test_a_lamp_in_a_ceiling_keeps_its_light(self):
        down = {"direction": [0, -1, 0]}
        kinds = {}, {"radius": 0.15}, {"type": "spot", "inner": 70, "outer": 80, **down}
        for more in kinds:
            for height in 2.5, 2.501:
                self.bake({"Room": HALL}, lights=[lamp((0.3, height, 0.2), **more)], texels_per_metre=4)
                self.assertWithin(self.light(PLAN)[:, 0], from_lamp((0.3, 2.5, 0.2), PLAN), 0.03)
        self.bake({"Room": HALL}, lights=[lamp((0, 2.5, 0), type="area", size=[0.2, 0.2], **down)])
        self.assertWithin(self.light([(0, 0, 0)]), 16, 0.03)

    def test_a_lamp_in_a_corner_or_a_two_sided_ceiling_lights_the_room(self):
        self.bake({"Room": HALL}, lights=[lamp((2, 2.5, 2))], texels_per_metre=4)
        self.assertWithin(self.light(PLAN)[:, 0], from_lamp((2, 2.5, 2), PLAN), 0.03)
        self.bake({"Room": HALL[:, ::-1]}, [{"node": "*", "two_sided": True}], lights=[lamp((0, 2.5, 0))], texels_per_metre=4)
        self.assertWithin(self.light(PLAN)[:, 0], from_lamp((0, 2.5, 0), PLAN), 0.03)

    def test_a_shadow_thinner_than_a_texel_keeps_its_depth(self):
        wire = box((-3, 1, 0.03), (3, 1.01, 0.07))
        self.bake({"Floor": floor(2), "Wire": wire}, lights=[sun((0, -1, 0))], samples=128)
        across = np.linspace(-0.6, 0.7, 66)
        for x in -1.3, -0.4, 0.5, 1.4:
            missing = (1 - self.light([(x, 0, z) for z in across])[:, 0] / 1000).sum() * (across[1] - across[0])
            self.assertWithin(missing, 0.04, 0.35)

    def test_a_thousand_faint_lamps_add_up(self):
        places = np.random.default_rng(1).uniform((-20, 2, -20), (20, 5, 20), (1000, 3))
        self.bake({"Floor": floor(2)}, lights=[lamp(place) for place in places], samples=128, texels_per_metre=4)
        self.assertWithin(self.light(PLAN)[:, 0], sum(from_lamp(place, PLAN) for place in places), 0.04)


class Noise(LightTest):
    def errors(self, objects, points, **light):
        """The relative errors of a default bake with the denoiser and without, against a converged one."""
        got = []
        for samples, denoise in (2048, False), (128, True), (128, False):
            self.bake(objects, samples=samples, denoise=denoise, texels_per_metre=4, **light)
            got.append(self.light(points)[:, 0])
        return [np.abs(each / got[0] - 1) for each in got[1:]]

    def test_the_denoiser_does_not_blur_sky_light_among_furniture(self):
        crates = {f"Crate{i}": box((x, 0.15, z), (x + 0.45, 0.6, z + 0.45)) for i, (x, _, z) in enumerate(PLAN[::3] * 0.8)}
        points = np.random.default_rng(2).uniform((-1.8, 0, -1.8), (1.8, 0, 1.8), (300, 3))
        denoised, raw = self.errors({"Floor": floor(2), **crates}, points, sky=[100] * 3, bounces=1)
        self.assertLessEqual(denoised.mean(), raw.mean())

    def test_a_small_window_leaves_no_blotches(self):
        wall = [quad((-2, y0, z0), (-2, y1, z0), (-2, y1, z1), (-2, y0, z1)) for y0, y1, z0, z1 in
                ((0, 1.4, -2, 2), (1.9, 2.5, -2, 2), (1.4, 1.9, -2, -0.25), (1.4, 1.9, 0.25, 2))]
        others = HALL[~(HALL[:, :, 0] == -2).all(axis=1)]
        points = np.random.default_rng(3).uniform((0.5, 0, -1.8), (1.8, 0, 1.8), (200, 3))
        denoised, _ = self.errors({"Room": np.concatenate([others, *wall])}, points, lights=[sun((1, -2, 0))], bounces=2)
        self.assertLess(denoised.max(), 0.3)
        self.assertLess(denoised.mean(), 0.08)


class Probes(LightTest):
    def test_a_backdrop_does_not_starve_a_house_of_probes(self):
        for density in "auto", 0.1:
            scene = self.scene({"Backdrop": floor(1000), "House": YARD["House"]}, lights=[sun((0, -1, 0))], samples=1,
                               texels_per_metre=density, texel_budget=100000, probe_spacing="auto", probe_budget=4096)
            self.compile(scene, *FLAGS)
            self.assertLessEqual(self.facts("scene.spk")["probes"]["spacing"], 1.5, density)
            self.assertWithin(self.probe([600, 1, -400], UP), 1000, 0.1)

    def test_too_many_probes_are_refused(self):
        said = self.warnings({"Floor": floor(500)}, status=1, texels_per_metre=0.05, probe_spacing=0.05)
        self.assertRegex(said, r"too-many-probes.*probe_spacing")


class Directions(LightTest):
    def test_they_are_stored_where_there_are_normal_maps(self):
        write_png("bumps.png", np.full((4, 4, 3), (128, 128, 255), np.uint8))
        for paint, setting, wanted in ("", "auto", False), ("norm bumps.png", "auto", True), ("norm bumps.png", False, False):
            scene = self.scene({"Floor": floor(1)}, sky=[9, 9, 9], directional=setting)
            with open("model.obj", "w") as model, open("bumpy.mtl", "w") as library:
                model.write("mtllib bumpy.mtl\nusemtl a\nv 0 0 0\nv 0 0 1\nv 1 0 0\nvt 0 0\nvt 0 1\nvt 1 0\nf 1/1 2/2 3/3\n")
                library.write(f"newmtl a\nKd 1 1 1\n{paint}\n")
            self.compile(scene, *FLAGS)
            self.assertEqual(self.facts("scene.spk")["lightmap"]["directional"], wanted)

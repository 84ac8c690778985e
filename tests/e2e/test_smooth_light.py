"""Baked light shows no stairs, specks or blotches."""

import numpy as np

from gltf_files import Document
from support import ProgramTest, box, quad, write_obj

FLAGS = ("--no-vis", "--no-lod")


def floor(half):
    return quad((-half, 0, -half), (-half, 0, half), (half, 0, half), (half, 0, -half))


def unit_ball(count):
    def at(i, k):
        up, around = np.pi * (i / count - 0.5), np.pi * k / count
        return np.cos(up) * np.cos(around), np.sin(up), -np.cos(up) * np.sin(around)
    return np.concatenate([quad(at(i, k), at(i, k + 1), at(i + 1, k + 1), at(i + 1, k))
                           for i in range(count) for k in range(2 * count)])


class SmoothLight(ProgramTest):
    def bake(self, model, **light):
        self.compile({"inputs": [model], "light": {"probe_budget": 64, **light}}, *FLAGS)

    def along(self, origins, directions, op="light"):
        origins, directions = np.broadcast_arrays(np.array(origins, float), np.array(directions, float))
        return self.ask("scene.spk", *({"op": op, "origin": o, "direction": d} for o, d in zip(origins, directions)))

    def light(self, origins, directions=(0, -1, 0)):
        return np.array([answer["irradiance"][1] for answer in self.along(origins, directions)])

    def test_the_edge_of_a_sunlit_patch_indoors_is_straight_and_its_mask_agrees(self):
        # The roof ends along x = 0.3 z, and a far higher one hides the sky from all but the sun's way.
        roof = quad((-9, 3, -9), (-9, 3, 9), (-0.3, 3, 9), (-5.7, 3, -9))
        model = write_obj("a.obj", {"Floor": floor(3), "Roof": roof, "Hall": floor(30) + (24.5, 8, 0)})
        self.bake(model, texels_per_metre=8, bounces=0, sky=[0, 0, 0], shadow_masks=True,
                  lights=[{"type": "sun", "direction": [1, -1, 0], "lux": 1000 * 2 ** 0.5}])
        across = np.linspace(-0.4, 0.4, 81)
        points = [(0.3 * z + x, 0.01, z) for z in np.linspace(-1, 1, 25) for x in across]
        light = self.light(points)
        contour = [np.interp(80, row, across) for row in light.reshape(25, -1)]
        self.assertLess(np.ptp(contour), 0.025)
        self.assertLess(abs(np.mean(contour)), 0.15)
        masks = [sum(lamp["visibility"] for lamp in answer["lamps"]) for answer in self.along(points, (0, -1, 0), "shadow")]
        self.assertClose(light / 1000, masks, 0.06)

    def test_a_wall_far_from_anything_has_no_specks(self):
        self.bake(write_obj("a.obj", {"Wall": box((-9, 0, -1), (9, 18, 0))}),
                  texels_per_metre=12)
        view = {"eye": [0, 9, -14], "target": [0, 9, 0], "size": [170, 170], "mode": "light"}
        light = np.log(self.render("scene.spk", view)[0][0][..., 1])
        around = (light[:-6, 3:-3] + light[6:, 3:-3] + light[3:-3, :-6] + light[3:-3, 6:]) / 4
        self.assertLess(abs(light[3:-3, 3:-3] - around).max(), 0.015)

    def test_a_hall_with_many_small_glowing_fittings_has_no_specks(self):
        places = np.random.default_rng(1).uniform((-7, 2.9, -7), (7, 2.9, 7), (40, 3))
        bulbs = np.concatenate([box(place - 0.03, place + 0.03) for place in places])
        shades = np.concatenate([box(place - (0.06, 0.06, 0.06), place + (0.06, -0.05, 0)) for place in places])
        objects = {"Hall": (box((-8, 0, -8), (8, 3, 8))[:, ::-1], "Grey"), "Bulbs": (bulbs, "Glow"), "Shades": (shades, "Grey")}
        self.bake(write_obj("a.obj", objects, {"Grey": "Kd .7 .7 .7", "Glow": "Ke 900 900 900"}), texels_per_metre=10,
                  daylight=False)
        view = {"eye": [0, 2.5, 0], "target": [0, 0, 0], "up": [0, 0, 1], "fov": 140, "size": [280, 280], "mode": "light"}
        light = np.log(self.render("scene.spk", view)[0][0][..., 1])
        around = (light[:-6, 3:-3] + light[6:, 3:-3] + light[3:-3, :-6] + light[3:-3, 6:]) / 4
        self.assertLess(abs(light[3:-3, 3:-3] - around).max(), 0.12)

    def test_a_model_of_a_few_centimetres_has_sharp_shadows(self):
        model = write_obj("a.obj", {"Floor": floor(0.05), "Roof": floor(0.02) + (0.02, 0.01, 0)})
        self.bake(model, bounces=0, sky=[0, 0, 0], lights=[{"type": "sun", "direction": [0, -1, 0], "lux": 1000}])
        self.assertClose(self.light([(-0.001, 0.005, 0), (0.001, 0.005, 0)]), (1000, 0), 20)

    def test_a_small_ball_in_a_large_scene_is_evenly_shaded(self):
        document, ball = Document(), unit_ball(12)
        document.add("nodes", mesh=document.mesh(document.accessor(floor(4))))
        document.add("nodes", mesh=document.mesh(document.accessor(0.1 * ball + (0, 1, 0)), {"NORMAL": document.accessor(ball)}))
        way = np.array([0.48, 0.6, 0.64])
        self.bake(document.save(), texel_budget=1000000, bounces=0, sky=[0, 0, 0],
                  lights=[{"type": "sun", "direction": (-way).tolist(), "lux": 1000}])
        normals = np.random.default_rng(1).normal(size=(600, 3))
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        errors = self.light(0.2 * normals + (0, 1, 0), -normals) - 1000 * np.maximum(normals @ way, 0)
        self.assertLess(abs(errors[abs(normals @ way) > 0.3]).max(), 40)

"""Still instances that have no charts are about as bright as with them."""

import numpy as np

from gltf_files import Document
from support import ProgramTest, box, quad

GROUND = quad((-20, 0, -20), (-20, 0, 20), (20, 0, 20), (20, 0, -20))
BY_PROBES = [{"node": "Copy*", "lighting": "probes"}]
SUN = {"type": "sun", "direction": [0.3, -1, -0.5], "lux": 10000}
VIEW = {"eye": [3, 9, 12], "target": [3, 3, 0], "size": [96, 64]}


def crown():
    random = np.random.default_rng(1)
    return random.uniform(-1, 1, (300, 1, 3)) + random.normal(0, 0.25, (300, 3, 3)) + (0, 3, 0)


class Pools(ProgramTest):
    def bake(self, shape, places, rules=(), two_sided=False, **light):
        document = Document()
        document.add("nodes", name="Ground", mesh=document.mesh(document.accessor(GROUND)))
        paint = document.add("materials", doubleSided=two_sided, pbrMetallicRoughness={"baseColorFactor": [0.3, 0.3, 0.3, 1]})
        mesh = document.mesh(document.accessor(shape), material=paint)
        for place in places:
            document.add("nodes", name="Copy", mesh=mesh, translation=place)
        light = {"samples": 16, "bounces": 1, "sky": [500] * 3, "lights": [SUN], "probe_budget": 4096, **light}
        self.compile({"inputs": [document.save()], "rules": list(rules), "light": light}, "--no-vis", "--no-lod")

    def brightness(self):
        """The mean light on what is seen of the copies."""
        (light, _), (albedo, _) = self.render("scene.spk", VIEW | {"mode": "light"}, VIEW | {"mode": "albedo"})
        return light[abs(albedo - 0.3) < 0.02].mean()

    def test_a_thicket_does_not_take_the_light_of_its_own_shadow(self):
        places = [[1.7 * x, 0, -1.7 * z] for x in range(4) for z in range(2)]
        solid = np.concatenate([box((-0.1, 0, -0.1), (0.1, 2, 0.1)), box((-1, 2, -1), (1, 4, 1))])
        for shape, two_sided in (solid, False), (crown(), True):
            self.bake(shape, places, two_sided=two_sided, texels_per_metre=2)
            wanted = self.brightness()
            self.bake(shape, places, BY_PROBES, two_sided, texels_per_metre=2)
            np.testing.assert_allclose(self.brightness(), wanted, rtol=0.2)
        self.bake(crown(), places, two_sided=True, texel_budget=8000)
        self.assertEqual(self.facts("scene.spk")["lightmap"]["charts"], 1)
        np.testing.assert_allclose(self.brightness(), wanted, rtol=0.2)

    def test_the_inside_of_a_hut_shares_no_pool_with_its_outside(self):
        hut = np.concatenate([box((-2, 0, -2), (2, 3, 2)), box((-1.9, 0.1, -1.9), (1.9, 2.9, 1.9))[:, ::-1]])
        rays = [{"op": "light", "origin": [0, y, 0], "direction": [0, -1, 0]} for y in (1, 5)]
        for sun in SUN, SUN | {"group": "day"}:
            self.bake(hut, [[0, 0, 0], [9, 0, 0]], BY_PROBES, texels_per_metre=2, lights=[sun])
            inside, outside = self.ask("scene.spk", *rays)
            self.assertLess(inside["irradiance"][1], 10)
            self.assertGreater(outside["irradiance"][1], 9000)

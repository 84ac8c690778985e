"""A painted sky round a scene lets the sun in; a real roof does not."""

import numpy as np

from gltf_files import Document
from support import ProgramTest, box, quad

GROUND = quad((-3, 0, -3), (-3, 0, 3), (3, 0, 3), (3, 0, -3))
UNLIT = {"extensions": {"KHR_materials_unlit": {}}}


def dome(radius, lowest):
    """Faces inward, from the latitude `lowest` up."""
    def at(i, j):
        around, up = i * np.pi / 6, lowest + (np.pi / 2 - lowest) * j / 6
        return radius * np.array([np.cos(around) * np.cos(up), np.sin(up), np.sin(around) * np.cos(up)])
    return np.concatenate([quad(at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)) for i, j in np.ndindex(12, 6)])


class SkyDome(ProgramTest):
    def lux_under(self, cover, material, *flags, name="Cover"):
        model = Document(asset={"version": "2.0"})
        for triangles, paint in (GROUND, {}), (cover, material):
            mesh = model.mesh(model.accessor(triangles), material=model.add("materials", **paint))
            model.add("nodes", name=name if triangles is cover else "Ground", mesh=mesh)
        pack = self.compile(model.save(), "--preset", "draft", "--no-lod", "--no-vis", "--set", "light.texels_per_metre=1",
                            "--set", "light.probe_budget=100", *flags)
        return self.ask(pack, {"op": "light", "origin": [0, 0.5, 0], "direction": [0, -1, 0]})[0]["irradiance"][1]

    def test_an_unlit_sphere_hemisphere_or_box_casts_no_shadow(self):
        for cover in dome(8, -np.pi / 2), dome(8, 0), box((-8, -8, -8), (8, 8, 8))[:, ::-1]:
            self.assertGreater(self.lux_under(cover, UNLIT), 30000)

    def test_nor_does_a_lit_one_that_is_named_as_a_sky(self):
        lux = [self.lux_under(dome(8, -np.pi / 2), {}, "--set", "light.daylight=true", name=name)
               for name in ("SkyDome.001", "Skyscraper")]
        self.assertTrue(lux[0] > 30000 and lux[1] < 10, lux)

    def test_a_lit_dome_and_an_unlit_roof_still_do(self):
        self.assertLess(self.lux_under(dome(8, -np.pi / 2), {}, "--set", "light.daylight=true"), 10)
        self.assertLess(self.lux_under(box((-8, 1, -8), (8, 1.2, 8)), UNLIT), 10000)

"""Switching lamps, doors and the time of day in the viewer's window, and in the sample."""

import json
import re

import test_window
from gltf_files import Document
from support import BUILD, GEOMETRY_ONLY, box, write_obj
from test_window import GREEN, HEIGHT, MATERIALS, RED, WIDTH

MIDDLE = (WIDTH // 2, HEIGHT // 2)
PIXELS_A_METRE = HEIGHT / (2 * 12 * 3**-0.5)  # at z = 0, as the window starts


def pixel(x, y):
    return round(MIDDLE[0] + x * PIXELS_A_METRE), round(MIDDLE[1] - (y - 2) * PIXELS_A_METRE)


class Switches(test_window.WindowTest):
    def yard(self, back="Green"):
        """A red door, and beside it a sign, a wall switch and a bare lamp."""
        write_obj("yard.obj", {"Gate-door": (box((-1, 0, -0.1), (1, 3, 0)), "Red"), "Back": (box((-10, 0, -3), (10, 6, -2)), back),
                               "Sign": (box((-4, 1, -0.1), (-3, 3, 0)), "Neon")}, {**MATERIALS, "Neon": "Ke 1 1 1"})
        plate = Document()
        plate.add("nodes", mesh=plate.mesh(plate.accessor(box((2, 1, -0.1), (3, 3, 0)))), extras={"light_group": "porch"})
        light = {"lights": [{"type": "point", "position": [5, 2, 0], "candela": 9, "group": "porch"}],
                 "skies": [{"sky": [1, 1, 1], "group": name} for name in ("day", "night")], "hours": {"day": 12, "night": 0}}
        return self.compile({"inputs": ["yard.obj", plate.save()], "light": light,
                             "rules": [{"material": "Neon", "light_group": "sign"}]}, *GEOMETRY_ONLY)

    def click(self, at, *before):
        self.send("mousemove", *at, *before, "click", 1)
        return json.loads(self.line())

    def factors(self):
        return {name: factor[0] for name, factor in self.view().get("groups", {}).items()}

    def test_a_click_switches_a_sign_a_lamp_a_wall_switch_and_a_door(self):
        self.start()
        self.click(pixel(-3.5, 2))
        self.click(pixel(5, 2))
        self.assertEqual(self.factors(), {"sign": 0, "porch": 0})
        self.click(pixel(2.5, 2))
        self.assertEqual(self.factors(), {"sign": 0, "porch": 1})
        for color in GREEN, RED:
            self.click(MIDDLE)
            self.until(lambda: self.middle() == color)
        self.addCleanup(self.send, "keyup", "shift")
        self.click(MIDDLE, "keydown", "shift")
        self.assertEqual(self.view()["closed"], ["Gate-door"])

    def test_keys_dim_groups_and_turn_the_clock_and_a_reload_keeps_that(self):
        self.start("--group", "sign=2")
        self.send("key", "k", "k", "9", "9", "k", "Return", "k", "Return", "apostrophe", "o", "r")
        self.assertIn("reloaded", self.line(self.viewer.stderr))
        view = self.view()
        self.assertEqual((self.factors(), view["hour"], view["closed"]), ({"porch": 0.5, "sign": 0}, 12.25, []))
        self.until(lambda: self.top()[:, :WIDTH // 2].max() > 200)


class Sample(test_window.DisplayTest):
    def test_the_torch_lights_a_wall_and_the_hall_lamp_starts_off(self):
        room = Document(cameras=[{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}])
        room.add("nodes", camera=0)
        lamps = [{"type": "point", "position": [0, 0, -1], "candela": 60, "color": color, "group": group}
                 for group, color in (("torch", [1, 0, 0]), ("hall", [0, 1, 0]))]
        pack = self.compile({"inputs": [room.save(), write_obj("a.obj", {"Wall": box((-2, -2, -3), (2, 2, -2))})],
                             "light": {"lights": lamps, "texels_per_metre": 3, "samples": 4}}, "--no-vis", "--no-lod")
        red, green, _ = map(int, re.findall(r"\d+", self.on_display(BUILD / "samples/gl_light_switch", pack, 3)))
        self.assertTrue(red > 100 and green < 20, (red, green))

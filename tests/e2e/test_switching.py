"""Light groups, doors and the time of day, as pictures and questions show them."""

import json
from pathlib import Path

import numpy as np

from support import GEOMETRY_ONLY, ProgramTest, box, json_lines, quad, write_obj

QUICK = {"samples": 16, "texels_per_metre": 3, "bounces": 1, "probe_budget": 400}
ONLY_LIGHT = ("--no-vis", "--no-lod")
DOWN = {"op": "light", "direction": [0, -1, 0]}
GROUND = quad((-4, 0, -4), (-4, 0, 4), (4, 0, 4), (4, 0, -4))


def lamp(x, group, **more):
    return {"type": "point", "position": [x, 2.5, 0], "candela": 100, "group": group, **more}


def above(x, z=1.5, height=0.9, **more):
    return {"eye": [x, height, z], "target": [x, 0, z], "up": [0, 0, -1], "fov": 2, "size": [2, 2], "mode": "light", **more}


class Switching(ProgramTest):
    def seen(self, pack, *views):
        return [picture.mean(axis=(0, 1)) for picture, _ in self.render(pack, *views)]

    def two_rooms(self):
        """Each has a lamp. The west one also has a ball that moves and a crate that is lit by probes."""
        wall = [box((-0.1, 0, -2), (0.1, 3, -0.6)), box((-0.1, 0, 0.6), (0.1, 3, 2)), box((-0.1, 2.2, -0.6), (0.1, 3, 0.6))]
        write_obj("a.obj", {"Shell": box((-4, 0, -2), (4, 3, 2))[:, ::-1], "Wall": np.concatenate(wall),
                            "Leaf-door": box((-0.03, -0.02, -0.62), (0.03, 2.22, 0.62)),
                            "Ball-dyn": box((-3.2, 0, -1.2), (-2.8, 0.4, -0.8)), "Crate": box((-2.2, 0, -1.2), (-1.8, 0.4, -0.8))})
        return self.compile({"inputs": ["a.obj"], "rules": [{"node": "Crate", "lighting": "probes"}],
                             "light": {"lights": [lamp(-2, "west"), lamp(2, "east")], **QUICK}}, *ONLY_LIGHT)

    def test_pictures_follow_groups_and_doors_and_come_back(self):
        pack = self.two_rooms()
        states = [{}, {"groups": {"west": [2, 0.5, 0], "east": 0}}, {"groups": {"west": 100}},
                  {"groups": {"east": 0}, "closed": ["Leaf-door"]}, {}]
        for x in -2, 2:
            asked = [answer["irradiance"] for answer in self.ask(pack, *(dict(DOWN, origin=[x, 1, 1.5], **s) for s in states))]
            seen = self.seen(pack, *(above(x, **state) for state in states))
            np.testing.assert_allclose(seen, asked, rtol=0.03, atol=0.02)
            np.testing.assert_array_equal(seen[0], seen[-1])
        self.assertLess(seen[3].max(), 0.01 * seen[0].max())

        for x in -3, -2:
            both, west, tinted, off, again, still = self.seen(pack, *(above(x, -1, groups=groups) for groups in (
                {}, {"east": 0}, {"west": [2, 0.5, 0], "east": 0}, {"west": 0, "east": 0}, {}, {})))
            self.assertGreater(west.min(), 3)
            np.testing.assert_allclose(tinted, west * [2, 0.5, 0], rtol=0.03)
            self.assertEqual(off.max(), 0)
            np.testing.assert_array_equal([both, both], [again, still])

    def test_each_face_of_a_closed_door_is_lit_by_its_own_room(self):
        state = {"closed": ["Leaf-door"], "groups": {"east": 0}, "mode": "light", "size": [2, 2], "fov": 10}
        west, east = self.seen(self.two_rooms(), *({"eye": [x, 1.2, 0], "target": [0, 1.2, 0], **state} for x in (-1, 1)))
        self.assertGreater(west.min(), 5)
        self.assertLess(east.max(), 0.02 * west.min())

    def test_a_metered_picture_is_darker_with_its_lamp_dimmed(self):
        pack, view = self.two_rooms(), {"eye": [-1, 1.5, 1], "target": [-3, 1, 0], "size": [8, 8], "screenshot": "a.png"}
        Path("views.jsonl").write_text(json_lines(dict(view, groups={"west": k, "east": k}) for k in (1, 1 / 16)))
        lines = self.call("sceneview", pack, "--views", "views.jsonl").stdout.splitlines()
        full, dimmed = (json.loads(line)["exposure"] for line in lines)
        self.assertClose(dimmed / full, 8, 0.3)

    def test_glow_sky_and_unbaked_lamps_follow_with_or_without_a_bake(self):
        write_obj("a.obj", {"Ground": (GROUND, "Grey"), "Sign": (box((8, 0, 0), (9, 1, 1)), "Neon")},
                  {"Grey": "Kd 0.5 0.5 0.5", "Neon": "Kd 0 0 0\nKs 0 0 0\nKe 1 1 1"})
        scene = {"inputs": ["a.obj"], "rules": [{"material": "Neon", "light_group": "sign"}],
                 "light": {"sky": [3, 3, 3], "sky_group": "sky", "lights": [lamp(0, "lamp", bake="none")], **QUICK}}
        for flags in ONLY_LIGHT, GEOMETRY_ONLY:
            groups = {"sky": [0, 2, 0], "sign": [4, 0, 0], "lamp": [0, 0, 0.5]}
            sky, sign, ground = self.seen(
                self.compile(scene, *flags), above(20, mode="lit", groups=groups),
                above(8.5, 0.5, 2, mode="lit", groups=dict(groups, sky=0, lamp=0)), above(0, 0, groups=groups))
            self.assertClose(sky, [0, 6, 0], 0.05)
            self.assertClose(sign, [4, 0, 0], 0.05)
            self.assertClose(ground[1:], [6 * np.pi, 50 / 2.5**2], 0.6)

    def test_a_mistake_in_a_view_or_a_question_is_named(self):
        pack = self.compile({"inputs": [write_obj("a.obj", {"Ground": GROUND})], "light": {"lights": [lamp(0, "hall")]}},
                            *GEOMETRY_ONLY)
        for state, words in (({"groups": {"hal": 0}}, "did you mean 'hall'"), ({"groups": {"hall": -1}}, "from 0 to"),
                             ({"groups": {"hall": [1, 1]}}, "from 0 to"), ({"groups": ["hall"]}, "as an object"),
                             ({"hour": 3}, "no time of day")):
            with self.subTest(state=state):
                Path("views.jsonl").write_text(json_lines([above(0, screenshot="a.pfm", **state)]))
                self.assertIn(words, self.call("sceneview", pack, "--views", "views.jsonl", status=2).stderr)
                question = json_lines([dict(DOWN, origin=[0, 1, 0], **state)])
                self.assertIn(words, self.call("scenedump", pack, "--query", stdin=question, status=1).stderr)
        for flag in "hall", "hall=nan", "hall=1,2":
            self.call("sceneview", pack, "--screenshot", "a.pfm", "--group", flag, status=2)


class TimeOfDay(ProgramTest):
    def day(self, **light):
        """The ground gets pi lux of red at dawn, of green by day and of blue by night."""
        skies = [{"sky": color, "group": name} for name, color in (("dawn", [1, 0, 0]), ("day", [0, 1, 0]), ("night", [0, 0, 1]))]
        return {"inputs": [write_obj("a.obj", {"Ground": GROUND})],
                "light": {"skies": skies, "hours": {"dawn": 6.5, "day": [9, 17], "night": [21, 3]}, **QUICK, **light}}

    def factors(self, pack, *states):
        return [np.array(a["irradiance"]) / np.pi for a in self.ask(pack, *(dict(DOWN, origin=[0, 1, 0], **s) for s in states))]

    def test_groups_fade_from_one_hour_to_the_next_round_the_clock(self):
        pack = self.compile(self.day(), *ONLY_LIGHT)
        wanted = {6.5: [1, 0, 0], 7: [0.8, 0.2, 0], 13: [0, 1, 0], 20: [0, 0.25, 0.75], 0: [0, 0, 1], 24: [0, 0, 1],
                  4.75: [0.5, 0, 0.5], -4: [0, 0.25, 0.75], 247: [0.8, 0.2, 0]}
        self.assertClose(self.factors(pack, *({"hour": hour} for hour in wanted)), list(wanted.values()), 0.02)
        self.assertClose(self.factors(pack, {"hour": 7, "groups": {"day": 1}}, {}), [[0.8, 1, 0], [0, 1, 0]], 0.02)
        self.assertEqual({g["name"]: g["hours"] for g in self.facts(pack)["light_groups"]},
                         {"dawn": [6.5], "day": [9, 17], "night": [3, 21]})
        (picture, _), = self.render(pack, above(20, mode="lit", hour=20))
        self.assertClose(picture[0, 0], [0, 0.25, 0.75], 0.01)

    def test_a_pack_is_compiled_at_an_hour_and_a_stated_factor_beats_it(self):
        pack = self.compile(self.day(hour=7, groups={"night": 0.5}), *ONLY_LIGHT)
        self.assertClose(self.factors(pack, {}), [[0.8, 0.2, 0.5]], 0.02)

    def test_hours_are_checked(self):
        for hours, words in ({"dusk": 19}, "unknown-group"), ({"dawn": 6.3}, "6.5"), ({"dawn": [25]}, "from 0 to 24"):
            Path("a.json").write_text(json.dumps(self.day(hours=hours), default=str))
            self.assertIn(words, self.call("scenec", "a.json", status=2).stderr)

"""Rules and custom properties for a model's own lamps, and the names of light groups."""

import json
from pathlib import Path

from gltf_files import Document
from support import GEOMETRY_ONLY, ProgramTest

LAMP = {"type": "point", "position": [0, 1, 0], "candela": 1}


def model(**lamps):
    """A box that glows, and under the node Lamps a lamp of 50 cd for each (type, custom properties)."""
    document = Document().paint(name="Neon", emissiveFactor=[1, 1, 1])
    document["nodes"][0].update(name="Box", extras={"bake": True})
    lights = [{"type": kind, "intensity": 50} for kind, _ in lamps.values()]
    document["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
    nodes = [document.add("nodes", name=name, extras=extras, extensions={"KHR_lights_punctual": {"light": i}})
             for i, (name, (_, extras)) in enumerate(lamps.items())]
    document.add("nodes", name="Lamps", children=nodes)
    return document


class LampRules(ProgramTest):
    def lamps(self, document, *rules):
        pack = self.compile({"inputs": [document.save()], "rules": rules}, *GEOMETRY_ONLY, "--werror")
        return {lamp["name"]: lamp for lamp in self.facts(pack)["lights"]}

    def test_bake_comes_from_a_property_or_a_rule_and_the_rule_wins(self):
        marked = ("point", {"Bake": "indirect"})
        lamps = self.lamps(model(A=marked, B=("point", {}), C=marked), {"node": "C", "bake": "none"})
        self.assertEqual([lamps[name].get("bake", "all") for name in "ABC"], ["indirect", "all", "none"])

    def test_a_property_of_the_light_itself_counts_as_its_nodes(self):
        document = model(A=("point", {}), B=("point", {"bake": "none"}))
        for light in document["extensions"]["KHR_lights_punctual"]["lights"]:
            light["extras"] = {"bake": "indirect"}
        lamps = self.lamps(document)
        self.assertEqual([lamps[name]["bake"] for name in "AB"], ["indirect", "none"])

    def test_each_lamp_takes_the_settings_that_suit_its_type(self):
        lamps = self.lamps(model(Bulb=("point", {"light_color": "[2, 1, 0]"}), Spot=("spot", {}), Sun=("directional", {})),
                           {"node": "Lamps", "candela": 10, "light_scale": 3, "light_inner": 40, "light_outer": 20})
        self.assertEqual((lamps["Bulb"]["candela"], lamps["Bulb"]["color"]), (60, [1, 0.5, 0]))
        self.assertEqual([lamps["Spot"][key] for key in ("candela", "inner", "outer")], [30, 20, 20])
        self.assertEqual(lamps["Sun"]["lux"], 150)


class GroupNames(ProgramTest):
    def build(self, light, *flags, rules=(), status=0):
        scene = {"inputs": [model(Torch=("point", {"light_group": "torches"})).save()], "light": light, "rules": rules}
        Path("a.json").write_text(json.dumps(scene))
        return self.call("scenec", "a.json", *GEOMETRY_ONLY, *flags, status=status).stderr

    def test_any_member_makes_a_group(self):
        light = {"lights": [dict(LAMP, group="hall")], "sky_group": "day", "sky": [1, 1, 1],
                 "skies": [{"sky": [0, 0, 1], "group": "night"}],
                 "groups": {"hall": 0, "day": 2, "night": [1, 0, 0], "torches": 1, "signs": 0.5}}
        self.build(light, "--set", "light.groups.hall=3", "--werror", rules=[{"material": "Neon", "light_group": "signs"}])

    def test_an_unknown_group_suggests_the_nearest(self):
        self.assertRegex(self.build({"groups": {"torchs": 0}}, status=2),
                         r"a.json: error\[unknown-group\]: line 1, column \d+: .*'torchs'; did you mean 'torches'")

    def test_a_bad_factor_is_refused(self):
        for factor in -1, [1, -1, 1], [1, 1], "half", 1e300, float("inf"), float("nan"):
            with self.subTest(factor=factor):
                self.assertRegex(self.build({"groups": {"torches": factor}}, status=2), r"error\[(bad-value|syntax)\]")

    def test_the_limit_is_256_groups(self):
        lamps = [dict(LAMP, group=f"room{i}") for i in range(256)]
        self.build({"lights": lamps[1:]})
        self.assertIn("error[too-many-groups]: the scene has 257", self.build({"lights": lamps}, status=1))

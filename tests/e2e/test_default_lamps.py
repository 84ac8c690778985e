"""What comes with the default daylight: lamps where it cannot enter, and emission that it does not drown."""

import numpy as np

from support import box
from test_light import FLAGS, LightTest, floor, room

CRATES = np.concatenate([box((x, 0, z), (x + 0.5, 0.5, z + 0.5)) for x in range(1, 5) for z in range(1, 4)])
CRATES = np.concatenate([CRATES, CRATES + (0, 0.6, 0)])
STUDY = {"Room": room((0, 0, 0), (6, 3, 5)), "Crates": CRATES}


class DefaultLamps(LightTest):
    def lamps(self, objects, rules=(), **light):
        scene = self.scene(objects, rules, **{"texels_per_metre": 1, **light})
        del scene["light"]["sky"]
        return [light["name"] for light in self.facts(self.compile(scene, *FLAGS))["lights"][1:]]

    def test_each_closed_room_is_lit_in_any_unit_and_far_from_the_origin(self):
        for unit, shift in (1, 0), (0.1, 0), (1, 5000):
            rooms = {**STUDY, "Cell": room((7, 0, 0), (10, 2.5, 3))}
            rooms = {name: unit * shape + shift for name, shape in rooms.items()}
            self.assertIn("Default lamp 2", self.lamps(rooms, texels_per_metre=2 / unit))
            self.assertGreater(self.light(unit * np.array([(5.5, 0, 2.75), (8.5, 0, 1.5)]) + shift).min(), 500)

    def test_so_is_one_with_thick_walls_or_with_two_sided_ones_that_face_outward(self):
        self.assertTrue(self.lamps({**STUDY, "Outside": box((-0.2, -0.2, -0.2), (6.2, 3.2, 5.2))}))
        self.assertTrue(self.lamps({**STUDY, "Room": box((0, 0, 0), (6, 3, 5))}, [{"node": "*", "two_sided": True}]))

    def test_so_is_a_bare_level_whose_floor_shows_through_its_ceiling(self):
        outside = box((-0.2, -0.2, -0.2), (12.2, 3, 9.2))
        walls = outside[outside[..., 1].min(axis=1) < 3]
        self.assertTrue(self.lamps({"Inside": room((0, 0, 0), (12, 3, 9)), "Outside": walls, "Yard": floor(15) - (0, 0.1, 0)}))

    def test_so_is_a_low_bare_passage_beside_a_crowded_hall_and_a_wide_low_dungeon(self):
        for unit in 0.5, 30:
            level = {"Hall": room((0, 0, 0), (9, 8, 9)), "Crates": CRATES, "Passage": room((20, 0, 0), (40, 2, 2))}
            self.lamps({name: unit * shape for name, shape in level.items()}, texels_per_metre=1 / unit)
            self.assertGreater(self.light(unit * np.array([(x, 0, 1) for x in range(22, 39, 4)])).min(), 300)
        self.lamps({"Maze": np.concatenate([room((0, 0, z), (40, 1, z + 1)) for z in range(0, 40, 8)])})
        self.assertGreater(np.median(self.light(np.array([(x, 0, 8.5) for x in range(2, 39)]))), 300)

    def test_so_is_one_whose_window_is_blended_but_not_clear(self):
        glazed = {**STUDY, "Room": STUDY["Room"][2:], "Pane": (STUDY["Room"][:2], "white")}
        self.assertTrue(self.lamps(glazed, [{"material": "white", "alpha_mode": "blend"}]))

    def test_none_hangs_under_a_table_in_any_unit(self):
        for unit in 1, 100:
            study = {**STUDY, "Table": box((0.2, 0.9, 3.7), (5.8, 0.95, 4.9))}
            self.assertTrue(self.lamps({name: unit * shape for name, shape in study.items()}, texels_per_metre=1 / unit))
            self.assertGreater(min(lamp["position"][1] for lamp in self.facts("scene.spk")["lights"][1:]), unit)

    def test_a_sign_still_shows_in_daylight_unless_the_user_has_decided_or_it_is_in_nits(self):
        yard = {"Ground": floor(9), "Sign": (box((0, 1, 0), (0.02, 1.02, 0.02)), "glow")}
        for light, scale, nits in ({}, 1, 10000), ({}, 20, 50000), ({}, 300, 300), ({"daylight": True}, 1, 1):
            self.lamps(yard, [{"material": "glow", "emission_scale": scale}], **light)
            self.assertClose(max(material["emission"][0] for material in self.facts("scene.spk")["materials"]), nits, 1)

    def test_there_are_none_where_daylight_serves_or_the_user_has_decided(self):
        self.assertEqual(self.lamps({**STUDY, "Room": STUDY["Room"][1:]}), [])
        self.assertEqual(self.lamps(STUDY, daylight=True), [])
        hut = {"Ground": floor(9), "Hut": box((0, 0, 0), (3, 3, 3)), "Lining": room((0.1, 0.1, 0.1), (2.9, 2.9, 2.9))}
        self.assertEqual(self.lamps(hut), [])

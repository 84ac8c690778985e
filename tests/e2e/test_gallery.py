"""The views that sceneview suggests, and the contact sheet that is made of them."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

from gltf_files import Document
from support import BUILD, GEOMETRY_ONLY, ROOT, ProgramTest, box, quad, write_obj

TWO_SIDED = [{"node": "*", "two_sided": True}]


def crates(low, high, count, size=0.4):
    corners = np.random.default_rng(1).uniform(low, high, (count, 3))
    return np.concatenate([box(corner, corner + size) for corner in corners])


def ground(half):
    return quad((-half, -0.01, half), (half, -0.01, half), (half, -0.01, -half), (-half, -0.01, -half))


class FirstView(ProgramTest):
    def depths(self, objects, *flags, rules=(), inputs=(), views=({},)):
        pack = self.compile({"inputs": [write_obj("a.obj", objects), *inputs], "rules": list(rules)},
                            *(flags or GEOMETRY_ONLY))
        shots = self.render(pack, *(dict(view, mode="depth", size=[48, 32]) for view in views))
        return [picture[..., 0] for picture, _ in shots]

    def assertOutside(self, depth):
        self.assertEqual(depth[[0, -1]][:, [0, -1]].max(), 0)
        self.assertGreater((depth > 0).mean(), 0.08)

    def test_a_ship_is_seen_from_outside_though_there_is_room_in_its_hull(self):
        hull, cargo = box((0, 0, 0), (30, 5, 8)), crates((0, 5, 0), (29, 5.1, 7), 100)
        self.assertOutside(*self.depths({"Hull": hull, "Cargo": cargo}, rules=TWO_SIDED))
        lining = box((0.2, 0.2, 0.2), (29.8, 4.8, 7.8))[:, ::-1]
        self.assertOutside(*self.depths({"Hull": hull, "Lining": lining, "Cargo": cargo}))

    def test_a_road_is_seen_from_outside_though_it_is_hollow_and_inside_out(self):
        self.assertOutside(*self.depths({"Road": box((0, 0, 0), (100, 0.3, 60))[:, ::-1]}, rules=TWO_SIDED))

    def test_a_bare_shell_is_seen_from_outside_if_it_is_dark_within(self):
        shell = {"Hull": box((0, 0, 0), (12, 4, 6)), "Lining": box((0.3, 0.3, 0.3), (11.7, 3.7, 5.7))[:, ::-1]}
        self.assertOutside(*self.depths(shell, "--no-lod", "--no-vis", "--preset", "draft",
                                        "--set", "light.texels_per_metre=1"))

    def test_a_furnished_room_is_seen_from_inside_in_any_unit_and_from_clear_of_its_walls(self):
        room = {"Room": box((0, 0, 0), (9, 3, 6)), "Furniture": crates((0.1, 0, 0.1), (8.5, 0.1, 5.5), 40)}
        for unit in 0.1, 1, 39.4, 1000:
            views = self.depths({name: unit * shape for name, shape in room.items()}, rules=TWO_SIDED,
                                views=[{"suggested": i} for i in range(4)])
            for depth in views[:3]:
                self.assertGreater(depth.min(), 0.5 * unit)
                self.assertGreater(np.median(depth), 3 * unit)
            self.assertGreater(np.abs(views[0] - views[1]).mean(), 0.05 * unit)
            self.assertOutside(views[3])

    def test_a_diorama_is_seen_from_its_open_side_whichever_that_is(self):
        things = crates((0.3, 0, 0.3), (3.3, 0.1, 3.3), 30)
        walls = np.concatenate([box((0, 0, 4), (4, 4, 4.1)), box((4, 0, 0), (4.1, 4, 4)), box((0, -0.1, 0), (4, 0, 4))])
        pack = self.compile(write_obj("a.obj", {"Walls": walls, "Things": (things, "Red")}, {"Red": "Kd 1 0 0"}), *GEOMETRY_ONLY)
        for picture, _ in self.render(pack, *({"suggested": i, "mode": "albedo", "size": [48, 32]} for i in range(4))):
            self.assertGreater((picture[..., 0] > picture[..., 1] + 0.5).mean(), 0.02)

    def test_a_furnished_office_is_chosen_over_the_bare_halls_around_it(self):
        halls = np.concatenate([box((0, 0, 0), (120, 3, 50)), box((0, 0, 57), (120, 3, 100))])[:, ::-1]
        office = {"Office": box((62, 0, 51), (68, 3, 56))[:, ::-1], "Things": (crates((62, 0, 51), (67, 0.1, 52), 150), "Red")}
        pack = self.compile(write_obj("a.obj", {"Halls": halls, **office}, {"Red": "Kd 1 0 0"}), *GEOMETRY_ONLY)
        (picture, _), = self.render(pack, {"mode": "albedo", "size": [48, 32]})
        self.assertGreater((picture[..., 0] > picture[..., 1] + 0.5).mean(), 0.05)

    def test_no_view_is_of_the_unlit_outside_of_a_room(self):
        write_obj("a.obj", {"Room": box((0, 0, 0), (9, 3, 6)), "Furniture": crates((0.1, 0, 0.1), (8.5, 0.1, 5.5), 40)})
        light = {"lights": [{"type": "point", "position": [4, 2, 3], "candela": 100}], "texels_per_metre": 1}
        pack = self.compile({"inputs": ["a.obj"], "rules": TWO_SIDED, "light": light}, "--no-lod", "--no-vis", "--preset", "draft")
        (picture, _), = self.render(pack, {"suggested": 3, "mode": "light", "size": [24, 16]})
        self.assertGreater(np.median(picture), 1)

    def test_a_shape_that_leaves_its_bounds_empty_still_fills_the_picture(self):
        jack = np.concatenate([box(-np.roll((5, 0.5, 0.5), axis), np.roll((5, 0.5, 0.5), axis)) for axis in range(3)])
        depth, = self.depths({"Jack": jack})
        rows = np.flatnonzero(depth.any(axis=1))
        self.assertTrue(rows[0] > 0 and rows[-1] < 31 and len(rows) > 20, rows)

    def test_a_town_in_a_lit_sky_box_is_framed_and_a_camera_far_from_it_is_passed_over(self):
        Path("camera.gltf").write_text(json.dumps({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"camera": 0, "translation": [0, 5, 450]}],
            "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]}))
        town = {"Sky": box((-500, 0, -500), (500, 300, 500))[:, ::-1], "Tower": box((-5, 0, -5), (5, 20, 5))}
        depth, = self.depths(town, inputs=["camera.gltf"])
        self.assertLess(depth[16, 24], 60)

    def test_a_vast_sky_that_is_drawn_from_both_sides_is_no_ceiling(self):
        island = {"Sky": box((-4000,) * 3, (4000,) * 3), "Island": box((-20, -5, -20), (20, 0, 20)),
                  "Trees": crates((-15, 0, -15), (15, 20, 15), 30, size=3)}
        depth, = self.depths(island, rules=TWO_SIDED)
        self.assertGreater((depth < 150).mean(), 0.08)

    def test_a_ground_plane_does_not_push_the_view_away_from_what_stands_on_it(self):
        depth, = self.depths({"Ground": ground(1000), "Statue": box((300, 0, 0), (302, 3, 2))})
        self.assertLess(depth[16, 24], 10)

    def test_nor_does_one_that_is_subdivided(self):
        tiles = np.concatenate([ground(25) + (x, 0, z) for x in range(-1000, 1000, 50) for z in range(-1000, 1000, 50)])
        depth, = self.depths({"Ground": tiles, "Statue": box((300, 0, 0), (302, 3, 2))})
        self.assertLess(depth[16, 24], 10)

    def test_nor_does_one_that_rolls_unless_it_is_most_of_the_model(self):
        tiles = np.concatenate([ground(25) + (x, 0, z) for x in range(-500, 500, 50) for z in range(-500, 500, 50)])
        tiles[..., 1] = 9 * np.sin(tiles[..., 0] / 60) * np.sin(tiles[..., 2] / 70)
        for count, is_near in (100, True), (5, False):
            depth, = self.depths({"Ground": tiles, "Camp": crates((0, 2, 0), (4, 5, 4), count, size=2)})
            self.assertEqual(0 < depth[16, 24] < 50, is_near)

    def test_a_few_small_faces_do_not_make_a_coarse_level_their_backdrop(self):
        sign = quad((9, 0, 9), (9.5, 0, 9), (9.5, 0.5, 9), (9, 0.5, 9))
        self.assertOutside(*self.depths({"Arena": box((-10, -2, -10), (10, 0, 10)), "Sign": sign}))

    def test_nor_do_the_bevels_of_a_coarse_model(self):
        rim = [(10 + 0.3 * np.cos(angle), 0, 10 + 0.3 * np.sin(angle)) for angle in np.linspace(0, np.pi / 2, 14)]
        fan = [((10, 0.3, 10), b, a) for a, b in zip(rim, rim[1:])]
        roof = [((10, 0.3, 10), (10, 0, -10), (-10, 0, 10))]
        self.assertOutside(*self.depths({"Arena": box((-10, -2, -10), (10, 0, 10)), "Corner": np.array(fan + roof)}))

    def test_a_pavilion_is_seen_from_outside_and_a_room_from_inside_though_its_lid_faces_up(self):
        posts = [box((x, 0, z), (x + 0.9, 3, z + 0.9)) for x in (0, 3, 6, 9) for z in (0, 3, 6, 9) if 0 in (x % 9, z % 9)]
        slabs = [box((-0.3, y, -0.3), (10.2, y + 0.3, 10.2)) for y in (-0.3, 3)]
        self.assertOutside(*self.depths({"Pavilion": np.concatenate(posts + slabs)}))
        walls = box((0, 0, 0), (9, 3, 6))
        is_top = (walls[..., 1] == 3).all(axis=1)[:, None, None]
        depth, = self.depths({"Room": np.where(is_top, walls, walls[:, ::-1]),
                              "Furniture": crates((0.1, 0, 0.1), (8.5, 0.1, 5.5), 40)},
                             rules=[{"node": "*", "two_sided": False}])
        self.assertGreater(depth[-1].min(), 0)

    def test_a_casing_in_millimetres_is_seen_from_outside(self):
        self.assertOutside(*self.depths({"Case": box((0, 0, 0), (300, 200, 200)),
                                         "Lining": box((3, 3, 3), (297, 197, 197))[:, ::-1]}))

    def test_pillars_are_framed_and_not_only_the_trinket_between_them(self):
        pillars = np.concatenate([box((x, 0, z), (x + 1, 12, z + 1)) for x in (-15, 15) for z in (-15, 15)])
        depth, = self.depths({"Ground": ground(20), "Pillars": pillars, "Trinket": crates((0, 0, 0), (0.5, 0.5, 0.5), 30)})
        self.assertGreater(depth[16, 24], 15)

    def test_an_engine_is_seen_from_outside_though_it_has_a_crowded_slot(self):
        slot = {"Base": box((0, 0, 0), (30, 15, 30)), "Head": box((0, 18, 0), (30, 33, 30)),
                "Walls": np.concatenate([box((0, 15, z), (30, 18, z + 1)) for z in (0, 29)]),
                "Parts": crates((8, 15, 3), (22, 15.1, 26), 150, 0.8)}
        self.assertOutside(*self.depths(slot))

    def test_a_still_life_in_a_painted_sky_is_framed_from_within_it(self):
        for radius in 3, 40:
            model = Document(asset={"version": "2.0"})
            sky = {"extensions": {"KHR_materials_unlit": {}}, "doubleSided": True}
            for triangles, paint in (box((-1, -1, -1), (1, 1, 1)), {}), (box([-radius] * 3, [radius] * 3), sky):
                model.add("nodes", mesh=model.mesh(model.accessor(triangles), material=model.add("materials", **paint)))
            pack = self.compile(model.save(), "--preset", "draft", "--no-lod", "--no-vis",
                                "--set", "light.texels_per_metre=1", "--set", "light.probe_budget=100")
            (depth, _), = self.render(pack, {"mode": "depth", "size": [48, 32]})
            self.assertTrue(1 < depth[16, 24, 0] < 4 and depth[16, 24, 0] < depth[16, 0, 0] - 1, depth[16, :, 0])

    def test_a_lit_room_is_chosen_over_a_longer_one_that_is_dark(self):
        write_obj("a.obj", {"Hall": box((0, 0, 0), (30, 3, 8))[:, ::-1], "Cell": box((0, 0, 9), (8, 3, 15))[:, ::-1]})
        lamps = [{"type": "point", "position": position, "candela": candela}
                 for position, candela in (([15, 2, 4], 0.1), ([4, 2, 12], 100))]
        pack = self.compile({"inputs": ["a.obj"], "light": {"lights": lamps, "texels_per_metre": 1}},
                            "--no-lod", "--no-vis", "--preset", "draft")
        (light, _), = self.render(pack, {"mode": "light", "size": [24, 16]})
        self.assertGreater(np.median(light), 1)

    def test_blenders_default_camera_is_used_only_if_it_shows_the_scene(self):
        Path("camera.gltf").write_text(json.dumps({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
            "nodes": [{"camera": 0, "translation": [7.358891, 4.958309, 6.925791],
                       "rotation": [-0.209973, 0.38578, 0.090628, 0.893796]}],
            "cameras": [{"type": "perspective", "perspective": {"yfov": 0.4, "znear": 0.1}}]}))
        depth, = self.depths({"Crate": box((-1, -1, -1), (1, 1, 1))}, inputs=["camera.gltf"])
        self.assertClose(depth[16, 24], 9.6, 0.5)
        yard = {"Ground": ground(30), "Crates": crates((-29, 0, -29), (29, 0.1, 29), 200, 2)}
        self.assertOutside(*self.depths(yard, inputs=["camera.gltf"]))

    def test_a_camera_that_shows_nothing_is_passed_over(self):
        for z, wanted in (-20, None), (0.5, None), (4, 3):
            Path("camera.gltf").write_text(json.dumps({
                "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
                "nodes": [{"camera": 0, "translation": [0.5, 0.5, z]}],
                "cameras": [{"type": "perspective", "perspective": {"yfov": 0.8, "znear": 0.1}}]}))
            depth, = self.depths({"Crate": box((0, 0, 0), (1, 1, 1))}, rules=TWO_SIDED, inputs=["camera.gltf"])
            if wanted:
                self.assertClose(depth[16, 24], wanted)
            else:
                self.assertOutside(depth)


class Gallery(ProgramTest):
    def test_the_sheet_shows_each_scene_or_its_error_whatever_its_name(self):
        odd = "it's $(touch ran);touch ran\x1b.obj"
        write_obj("red.obj", {"Crate": (box((0, 0, 0), (1, 1, 1)), "Red")}, {"Red": "Kd 1 0 0"}).rename(odd)
        Path("-empty.obj").write_text("")
        settings = {"GALLERY_SCENES": f'"{odd}" -e*.obj', "GALLERY_FLAGS": " ".join(GEOMETRY_ONLY), "GALLERY_FOLDER": "out"}
        done = subprocess.run([sys.executable, "-B", ROOT / "tools/gallery/gallery.py", BUILD,
                               "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf"],
                              env=os.environ | settings, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("1 of 2 scenes are shown", done.stdout)
        self.assertNotIn("\x1b", done.stdout)
        self.assertFalse(Path("ran").exists())
        self.assertRegex(Path("out/gallery.txt").read_text(), r"(?s)12 triangles, .* MB.*-empty.obj: failed\n.*error\[")
        with Image.open("out/gallery.png") as image:
            red, green, _ = np.moveaxis(np.array(image, int), 2, 0)
        self.assertTrue(all((part > 60).mean() > 0.05 for part in np.array_split(red - green, 5, axis=1)[:4]))


if __name__ == "__main__":
    unittest.main()

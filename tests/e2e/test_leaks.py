"""Light stays on its own side of walls and floors, wherever they fall among the texels."""

import json
import re

import numpy as np

from gltf_files import write
from support import ProgramTest, box, quad, write_obj, write_png

UP = np.array([0.0, 1, 0])
SKY = 1000
PAINTS = {"grey": "Kd .5 .5 .5", "ink": "Kd 0 0 0", "ToonOutline": "Kd 1 1 1"}


def floor(half):
    return quad((-half, 0, -half), (-half, 0, half), (half, 0, half), (half, 0, -half))


def turned(points, degrees):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points, dtype=float) @ [[c, 0, -s], [0, 1, 0], [s, 0, c]]


def hut(side, height, wall):
    """Four walls and a roof around the origin, with no floor and no door."""
    h, inner = side / 2, side / 2 - wall
    return np.concatenate([box((-h, 0, -h), (h, height, -inner)), box((-h, 0, inner), (h, height, h)),
                           box((-h, 0, -inner), (-inner, height, inner)), box((inner, 0, -inner), (h, height, inner)),
                           box((-h, height, -h), (h, height + wall, h))])


def sheets(side, height):
    """The same of single faces."""
    h = side / 2
    wall = quad((-h, 0, h), (h, 0, h), (h, height, h), (-h, height, h))
    return np.concatenate([floor(h) + height * UP, *(turned(wall, degrees) for degrees in (0, 90, 180, 270))])


def square(half, count=9):
    """Points round a square on the floor."""
    along = np.linspace(-half, half, count)
    side = np.stack([along, 0 * along, half + 0 * along], axis=1)
    return np.concatenate([turned(side, degrees) for degrees in (0, 90, 180, 270)])


def log(radius, half_length, count):
    """A closed cylinder along x."""
    ring = [np.array([0, np.cos(a), np.sin(a)]) * radius for a in np.linspace(0, 2 * np.pi, count + 1)]
    end = np.array([half_length, 0, 0])
    return np.concatenate([[*quad(a - end, b - end, b + end, a + end), (end, a + end, b + end), (-end, b - end, a - end)]
                           for a, b in zip(ring, ring[1:])])


def ring(radius, count):
    return np.concatenate([turned([(0, 0, radius)], degrees) for degrees in np.arange(count) * 360 / count])


def round_hut(radius, height, count):
    """Single faces with a pointed roof, and one side left out as a door."""
    foot = ring(radius, count)
    sides = [quad(a, b, b + height * UP, a + height * UP) for a, b in zip(foot, foot[1:])]
    roof = [(a + height * UP, b + height * UP, (height + radius) * UP) for a, b in zip(foot, np.roll(foot, -1, axis=0))]
    return np.concatenate([*sides, roof])


class Leaks(ProgramTest):
    def bake(self, objects, rules=(), terrain=None, **light):
        painted = {name: shape if isinstance(shape, tuple) else (shape, "grey") for name, shape in objects.items()}
        light = {"samples": 16, "bounces": 0, "sky": [SKY] * 3, "probe_budget": 64, **light}
        scene = {"inputs": [write_obj("model.obj", painted, PAINTS)], "rules": list(rules), "light": light}
        self.compile(scene | ({"terrain": terrain} if terrain else {}), "--no-vis", "--no-lod")

    def light(self, points, normal=UP, height=0.002):
        """As a share of the open sky's."""
        rays = ({"op": "light", "origin": np.array(point) + height * normal, "direction": -normal} for point in points)
        return np.array([answer["irradiance"][1] for answer in self.ask("scene.spk", *rays)]) / (np.pi * SKY)

    def test_a_sealed_hut_is_dark_and_has_no_halo(self):
        for side, wall, density, degrees in (1, 0.1, 3, 0), (1.1, 0.05, 7, 45), (4, 0.01, 4, 23), (9, 0.2, 0.5, 70):
            with self.subTest(side=side):
                self.bake({"Ground": floor(3 * side), "Hut": turned(hut(side, side, wall), degrees)},
                          texels_per_metre=density, samples=64)
                self.assertLess(self.light(turned(square(side / 2 - wall - 0.003), degrees)).max(), 0.002)
                self.assertGreater(self.light(turned(square(side / 2 + 0.003), degrees)).min(), 0.3)

    def bake_on_terrain(self, house, rules=(), slope=0, **light):
        """The ground rises along x, through the origin, and its own texels are half a metre wide."""
        write_png("slope.png", np.array([[0, 255]] * 2, "u1"))
        terrain = {"heightmap": "slope.png", "size": [16, 16], "height": [-8 * slope, 8 * slope], "position": [-8, 0, -8]}
        self.bake({"House": house}, rules, terrain, texels_per_metre=2, **light)

    def test_a_hut_on_a_heightmap_is_dark_and_has_no_halo(self):
        def on_ground(half):
            points = turned(square(half, 25), 31)
            return points + np.outer(slope * points[:, 0], UP)

        for wall, slope in (0.1, 0), (0.25, 0.15):
            self.bake_on_terrain(turned(hut(3, 3, wall), 31) - UP / 2, slope=slope)
            self.assertLess(self.light(on_ground(1.5 - wall - 0.005)).max(), 0.002)
            self.assertGreater(self.light(on_ground(1.505)).min(), 0.25)

    def test_a_wall_of_no_thickness_on_a_heightmap_leaves_only_a_thin_line(self):
        self.bake_on_terrain(turned(sheets(3, 3), 20) - UP / 2, [{"node": "House", "two_sided": True}])
        self.assertLess(self.light(turned(square(1.495, 25), 20)).max(), 0.002)
        self.assertGreater(self.light(turned(square(1.56, 25), 20)).min(), 0.25)

    def test_a_hut_with_a_floor_has_no_halo_and_needs_no_finer_ground(self):
        for top in 0.02, 0.2:
            self.bake_on_terrain(turned(np.concatenate([hut(3, 3, 0.1) - UP / 2, floor(1.45) + top * UP]), 31))
            self.assertEqual(self.facts("scene.spk")["terrain"]["light_tiles"], 0)
            self.assertGreater(self.light(turned(square(1.505, 25), 31)).min(), 0.25)

    def test_a_two_sided_room_with_a_doorway_is_no_solid(self):
        # The budget allows no finer ground. The doorway is at the end of the room, round a bend.
        room = np.concatenate([sheets(6, 3)[:-2], quad((-3, 0, -3), (-3, 0, 1.5), (-3, 3, 1.5), (-3, 3, -3))])
        self.bake_on_terrain(room - UP / 2 + (0.2, 0, 0.2), [{"node": "House", "two_sided": True}], texel_budget=5000)
        self.assertLess(self.light([(3.19, 0, z) for z in np.linspace(-2, 0, 9)]).max(), 0.05)

    def test_a_floor_that_meets_the_back_of_a_two_sided_wall_is_cut_along(self):
        self.bake({"House": np.concatenate([sheets(3, 3)[2:], floor(1.5), floor(1.5) + 1.1 * UP])},
                  [{"node": "House", "two_sided": True}], texels_per_metre=2, samples=64)
        above, below = ([(x, y, 1.5) for x in np.linspace(-1, 1, 5)] for y in (1.11, 1.09))
        inward = np.array([0.0, 0, -1])
        self.assertLess(self.light(np.array(below), inward).max(), 0.002)
        self.assertGreater(self.light(np.array(above), inward).min(), 0.03)

    def test_a_maze_of_single_faces_is_cut_under_all_of_its_walls(self):
        places = np.array([(5 * x, 0, 5 * z) for x in range(-7, 7) for z in range(-7, 7)])
        self.bake({"Ground": floor(40), "Cells": np.concatenate([turned(sheets(3, 2), 20) + at for at in places])},
                  [{"node": "Cells", "two_sided": True}], texels_per_metre=2.5, samples=1)
        self.assertLess(self.light(np.concatenate([turned(square(1.49, 2), 20) + at for at in places])).max(), 0.002)

    def test_details_on_the_two_sides_of_a_wall_share_no_light(self):
        studs = [box((x, 1, z), (x + 0.04, 1.04, z + 0.04)) for x in (-0.6, 0.1, 0.5) for z in (1.91, 2)]
        self.bake({"Ground": floor(4), "Hut": np.concatenate([hut(4, 2, 0.05), *studs])}, texels_per_metre=1)
        inside, outside = (np.array([(x + 0.02, 1.04, z) for x in (-0.6, 0.1, 0.5)]) for z in (1.93, 2.02))
        self.assertLess(self.light(inside).max(), 0.002)
        self.assertGreater(self.light(outside).min(), 0.25)

    def test_details_that_fill_the_budget_leave_texels_for_the_rest(self):
        specks = np.array([[(x, 0, z), (x, 0, z + 0.01), (x + 0.01, 0, z)] for x, z in np.ndindex(45, 45)]) * 20 + (50, 0, 0)
        specks[:, 1:] = specks[:, :1] + (specks[:, 1:] - specks[:, :1]) / 100
        self.bake({"Ground": floor(5), "Specks": specks}, texel_budget=1024, samples=1)
        self.assertGreater(self.facts("scene.spk")["lightmap"]["texels_per_metre"], 0.3)

    def test_the_sky_under_a_floor_stays_out_of_its_grooves(self):
        # The planks have no underside, and the walls reach through them.
        profile = [(x + dx, y) for x in np.arange(-2, 2.1, 0.5) for dx, y in ((-0.025, 0), (0, -0.025), (0.025, 0))]
        planks = np.concatenate([quad((a, p, -2), (a, p, 2), (b, q, 2), (b, q, -2))
                                 for (a, p), (b, q) in zip(profile, profile[1:])])
        across = np.concatenate([x + np.array([-0.02, -0.003, 0.003, 0.02, 0.2]) for x in np.arange(-1, 1.1, 0.5)])
        points = np.array([(x, 0, z) for x in across for z in np.linspace(-1.29, 1.29, 7)])
        for density in 2, 5:
            self.bake({"Planks": planks, "Hut": hut(3.2, 2.5, 0.3) - (0, 0.1, 0)}, texels_per_metre=density, bounces=1)
            self.assertLess(self.light(points).max(), 0.002)

    def test_a_block_leaves_no_dashes_on_its_floor(self):
        for degrees in 10, 25, 40:
            self.bake({"Floor": floor(3), "Block": turned(box((-1, 0, -1), (1, 2, 1)), degrees)},
                      texels_per_metre=8, sky=[0, 0, 0], samples=4,
                      lights=[{"type": "sun", "direction": turned((0, -1, -1), degrees).tolist(), "lux": np.pi * SKY}])
            foot = turned([(x, 0, 1.002) for x in np.linspace(-0.8, 0.8, 60)], degrees)
            np.testing.assert_allclose(self.light(foot), np.sqrt(0.5), rtol=0.05)

    def test_a_rug_has_no_dark_fringe(self):
        self.bake({"Floor": floor(3), "Rug": turned(box((-1, 0, -1), (1, 0.02, 1)), 25)}, texels_per_metre=4)
        self.assertGreater(self.light(turned(square(1.02, 30), 25)).min(), 0.85)

    def test_a_curtain_that_hangs_clear_of_the_floor_has_no_halo(self):
        self.bake({"Floor": floor(6), "Tent": turned(hut(4, 3, 0.01), 25) + 0.04 * UP}, texels_per_metre=2)
        self.assertGreater(self.light(turned(square(2.4, 20), 25)).min(), 0.35)

    def test_houses_smaller_than_a_texel_leave_their_streets_lit(self):
        places = [(20 * x - 50, 0, 20 * z - 47) for x in range(6) for z in range(6)]
        self.bake({"Ground": floor(70), "Houses": np.concatenate([hut(10, 3, 0.2) + place for place in places])},
                  texels_per_metre=0.07)
        self.assertGreater(self.light(np.array(places) + (10, 0, 0)).min(), 0.5)

    def test_a_two_sided_solid_has_no_halo(self):
        # Its many narrow sides are too short to be cut under, and a beam passes through it.
        side = quad((-0.1, -0.1, 2), (0.1, -0.1, 2), (0.1, 3, 2), (-0.1, 3, 2))
        staves = [turned(side, degrees) for degrees in np.arange(64) * 360 / 64]
        tower = np.concatenate([*staves, box((-3, 3, -3), (3, 3.1, 3)), box((-2.5, 1, -0.6), (2.5, 1.5, 0.6))])
        self.bake({"Ground": floor(5), "Tower": tower}, [{"node": "Tower", "two_sided": True}],
                  texels_per_metre=3, samples=64)
        foot = np.concatenate([turned([(0, 0, 2.03)], degrees) for degrees in range(0, 360, 7)])
        self.assertGreater(self.light(foot).min(), 0.15)

    def test_a_two_sided_solid_with_another_within_it_has_no_halo(self):
        side = quad((-0.1, -0.1, 2), (0.1, -0.1, 2), (0.1, 3, 2), (-0.1, 3, 2))
        staves = [turned(side, degrees) for degrees in np.arange(64) * 360 / 64]
        tower = np.concatenate([*staves, box((-3, 3, -3), (3, 3.1, 3)), turned(log(0.3, 1, 24), 20) + 0.28 * UP])
        self.bake({"Ground": floor(5), "Tower": tower}, [{"node": "Tower", "two_sided": True}],
                  texels_per_metre=3, samples=64)
        foot = np.concatenate([turned([(0, 0, 2.03)], degrees) for degrees in range(0, 360, 7)])
        self.assertGreater(self.light(foot).min(), 0.15)

    def test_two_sided_blocks_that_abut_leave_no_blots_at_their_joints(self):
        cube = box((-1, -1, -1), (1, 1, 1))
        places = [(2 * i, y, z) for i in range(-4, 5) for y, z in ((-1, 0), (-1, 2), (0, -1), (2, -1))]
        blocks = {f"Block{i}": cube + places[i] for i in np.random.default_rng(1).permutation(len(places))}
        for density in 4.7, 5.21:
            self.bake(blocks, [{"node": "*", "two_sided": True}], texels_per_metre=density, samples=64)
            self.assertGreater(self.light([(x, 0, 0.03) for x in np.arange(-8, 8, 0.1)]).min(), 0.15)

    def test_nor_does_a_two_sided_partition_in_a_cube_that_serves_as_a_lit_room(self):
        lamp = {"type": "point", "position": [2, 2, 0], "candela": 1e4}
        walls = {"Room": box((-4, 0, -4), (4, 3, 4)), "Partition": turned(box((-0.6, -0.1, -3), (0, 2.5, 3)), 7)}
        self.bake(walls, [{"node": "*", "two_sided": True}], texels_per_metre=9.3, samples=64, lights=[lamp])
        near, far = (self.light(turned([(x, 0, z) for z in np.arange(-2.5, 2.5, 0.05)], 7)) for x in (0.01, 0.2))
        self.assertGreater((near / far).min(), 0.75)

    def test_a_large_two_sided_cupboard_with_an_open_end_has_no_black_foot_on_floorboards(self):
        cupboard = box((-1, 0, -4), (1, 2.6, 4))
        cupboard = cupboard[(cupboard[..., 1].max(axis=1) > 0) & (cupboard[..., 2].min(axis=1) < 4)]
        boards = np.concatenate([box((-3, -0.05, z), (3, 0, z + 0.3)) for z in np.arange(-5, 5, 0.31)])
        self.bake({"Boards": boards, "Cupboard": turned(cupboard, 5)}, [{"node": "*", "two_sided": True}], texels_per_metre=9)
        along = np.arange(-3.3, 2, 0.31)
        self.assertGreater(self.light(np.stack([1.03 + along * np.tan(np.radians(5)), 0 * along, along], axis=1)).min(), 0.25)

    def test_the_crevice_under_a_log_blackens_no_open_ground(self):
        places = np.array([(1.07 * x, 0, 1.13 * z) for x in range(-3, 4) for z in range(-3, 4)])
        logs = np.concatenate([turned(log(0.2, 0.2, 10), 37 * i) + 0.19 * UP + at for i, at in enumerate(places)])
        self.bake({"Ground": floor(5), "Logs": logs}, texels_per_metre=2, samples=64)
        self.assertGreater(self.light(np.concatenate([square(0.35, 3) + at for at in places])).min(), 0.2)

    def bake_village(self, shape, side, spacing):
        """So many that their walls are beyond the ration for short faces. Returns their places."""
        places = np.array([(spacing * (x - side / 2), 0, spacing * (z - side / 2)) for x, z in np.ndindex(side, side)])
        self.bake({"Ground": floor(spacing * (side / 2 + 1)), "Huts": np.concatenate([shape + at for at in places])},
                  [{"node": "Huts", "two_sided": True}], texels_per_metre=2.5)
        return places

    def test_tents_that_are_not_cut_under_have_no_black_patches(self):
        places = self.bake_village(round_hut(1.5, 0.2, 24), 7, 4.53)
        self.assertGreater(self.light(np.concatenate([ring(1.6, 7) + at for at in places])).min(), 0.3)
        self.assertLess(self.light(places).max(), 0.05)

    def test_round_rooms_are_cut_under_before_smaller_things(self):
        places = self.bake_village(round_hut(2, 2.5, 28), 4, 15.13)
        self.assertGreater(self.light(np.concatenate([ring(2.02, 7)[1:] + at for at in places])).min(), 0.25)
        self.assertLess(self.light(np.concatenate([ring(1.95, 7)[1:] + at for at in places])).max(), 0.03)

    def test_a_wall_with_holes_in_its_texture_keeps_daylight_out(self):
        def bake(walls):
            pixels = np.full((16, 16, 4), 255, "u1")
            pixels[:, 14:, 3] = 0
            write_png("holes.png", pixels)
            # The hut is mapped to the solid part of the image, and a sheet far below it to a hole.
            model = write_obj("model.obj", {"Ground": (floor(5), "grey"), "Hut": (turned(walls, 23), "holes")},
                              {**PAINTS, "holes": "map_Kd holes.png"})
            text = model.read_text().replace("f -3 -2 -1", "f -3/1 -2/1 -1/1")
            model.write_text("vt .1 .5\nvt .99 .5\n" + text + "v 0 -9 0\nv 1 -9 0\nv 0 -9 1\nf -3/2 -2/2 -1/2\n")
            light = {"samples": 32, "bounces": 0, "sky": [SKY] * 3, "probe_budget": 64, "texels_per_metre": 3}
            self.compile({"inputs": [model], "light": light,
                          "rules": [{"material": "holes", "alpha_mode": "mask", "two_sided": True}]}, "--no-vis", "--no-lod")

        for walls, inner in (sheets(4, 3), 2), (hut(4, 3, 0.1), 1.9):
            bake(walls)
            self.assertLess(self.light(turned(square(inner - 0.005, 25), 23)).max(), 0.002)
            self.assertGreater(self.light(turned(square(2.005, 25), 23)).min(), 0.3)

    def test_no_probe_is_left_in_the_dark_where_solids_overlap(self):
        places = np.random.default_rng(3).uniform(-1.5, 1.5, (14, 3)) + 4 * UP
        self.bake({"Ground": floor(6), "Crowns": np.concatenate([box(at - 1.2, at + 1.2) for at in places])},
                  texels_per_metre=1, probe_budget=4096, probe_spacing=1)
        answers = self.ask("scene.spk", *({"op": "probe", "point": at, "normal": UP} for at in places))
        self.assertGreater(min(answer["irradiance"][1] for answer in answers), 0.02 * np.pi * SKY)

    def test_a_cartoon_outline_does_not_black_out_its_model(self):
        model = box((-1, -1, -1), (1, 1, 1))
        top = square(0.7, 3) + UP
        for paint in "ink", "ToonOutline":
            self.bake({"Model": model, "Hull": (1.06 * model[:, ::-1], paint)}, texels_per_metre=8)
            np.testing.assert_allclose(self.light(top), 1, rtol=0.1)

    def test_a_dark_rug_is_no_outline(self):
        self.bake({"Ground": floor(6), "Rug": (box((-2, 0.01, -2), (2, 0.0101, 2)), "ink")}, texels_per_metre=2)
        done = self.call("scenec", "scene.json", "-o", "scene.spk", "--no-vis", "--no-lod")
        self.assertNotIn("outline", done.stdout + done.stderr)

    def test_a_black_room_is_no_outline(self):
        self.bake({"Model": box((-1, -1, -1), (1, 1, 1)), "Room": (box((-3, -1, -3), (3, 2, 3))[:, ::-1], "ink")},
                  texels_per_metre=4)
        self.assertLess(self.light(square(0.7, 3) + UP).max(), 0.002)

    def test_a_small_figure_on_a_table_top_gets_finer_texels_than_the_rest_of_it(self):
        def density(figures):
            scene = {"inputs": [str(write_obj("a.obj", {"Top": floor(12), "Figures": figures}))], "light": {"samples": 4}}
            done = self.call("scenec", write("scene.json", json.dumps(scene)), "-o", "a.spk", "--preset", "draft", "--no-vis")
            return float(re.search(r"([\d.]+) texels a metre", done.stdout + done.stderr)[1])

        figure = box((0.2, 0, 0.2), (0.5, 0.5, 0.5))
        crowd = np.concatenate([figure + (x, 0, z) for x in range(-11, 12, 2) for z in range(-11, 12, 2)])
        self.assertGreater(density(figure), 1.8 * density(crowd))

    def test_the_nodes_that_took_the_texels_are_named(self):
        self.bake({"Lawn": floor(6), "Crate": box((0, 0, 0), (2, 2, 2))}, texels_per_metre=4)
        done = self.call("scenec", "scene.json", "-o", "scene.spk", "--no-vis", "--no-lod")
        self.assertIn("'Lawn' 86%, 'Crate' 14%", done.stdout + done.stderr)

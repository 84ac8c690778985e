"""sceneview without a window: what its pictures hold, and what it says about mistakes."""

import json
import os
import re
import struct
import subprocess
import unittest
import zlib
from pathlib import Path

import numpy as np

from gltf_files import Document
from support import BUILD, GEOMETRY_ONLY, ROOT, ProgramTest, box, json_lines, quad, read_pfm, write_obj, write_png

SIDE = 32
FRONT = {"eye": [0, 0, 1], "target": [0, 0, 0], "fov": 90, "size": [SIDE, SIDE], "lod_error": 0}
BAKE_ONLY = ("--no-vis", "--no-lod", "--set", "light.samples=16", "--set", "light.bounces=0")


def wall(z=0, half=1):
    """Faces +Z. At z = 0 it just fills the picture from FRONT."""
    return quad((-half, -half, z), (half, -half, z), (half, half, z), (-half, half, z))


def write_textured_wall(material):
    Path("wall.mtl").write_text(f"newmtl Wall\nKd 1 1 1\n{material}\n")
    corners = "".join(f"v {2 * u - 1} {2 * v - 1} 0\nvt {u} {v}\n" for u, v in ((0, 0), (1, 0), (1, 1), (0, 1)))
    Path("wall.obj").write_text(f"mtllib wall.mtl\nusemtl Wall\n{corners}f 1/1 2/2 3/3 4/4\n")
    return "wall.obj"


def quarters(picture):
    """The middle of each quarter, the top row first."""
    return picture[SIDE // 4::SIDE // 2, SIDE // 4::SIDE // 2]


def read_png(path):
    """Of 8-bit RGB or RGBA."""
    data = Path(path).read_bytes()
    width, height, _, kind = struct.unpack(">2I2B", data[16:26])
    step = {2: 3, 6: 4}[kind]
    rows = np.frombuffer(zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4:]), "u1").reshape(height, -1)
    pixels = np.zeros((height + 1, width + 1, step), int)
    for y, x in np.ndindex(height, width):
        left, above, corner = pixels[y + 1, x], pixels[y, x + 1], pixels[y, x]
        near = np.array([left, above, corner])
        paeth = near[np.abs(near - (left + above - corner)).argmin(axis=0), range(step)]
        guess = (0, left, above, (left + above) // 2, paeth)[rows[y, 0]]
        pixels[y + 1, x + 1] = (rows[y, 1 + x * step:][:step] + guess) % 256
    return pixels[1:, 1:, :3]


class PictureTest(ProgramTest):
    def look(self, pack, mode, **more):
        return self.render(pack, {**FRONT, "mode": mode, **more})[0][0]

    def png(self, pack, *flags):
        self.call("sceneview", pack, "--screenshot", "a.png", "--size", "16x16", "--fov", 90,
                  "--eye", "0,0,1", "--target", "0,0,0", *flags)
        return read_png("a.png")


class Surfaces(PictureTest):
    def test_depth_is_precise_from_millimetres_to_tens_of_kilometres(self):
        left = [quad((-2 * z, -2 * z, -z), (0, -2 * z, -z), (0, 2 * z, -z), (-2 * z, 2 * z, -z))
                for z in (60000, 60010)]
        near = quad((0, 0, -0.004), (0.01, 0, -0.004), (0.01, 0.01, -0.004), (0, 0.01, -0.004))
        pack = self.compile(write_obj("a.obj", {"Far": left[0], "Farther": left[1], "Near": near, "Behind": -left[1]}),
                            *GEOMETRY_ONLY)
        depth = self.look(pack, "depth", eye=[0, 0, 0], target=[0, 0, -1])
        np.testing.assert_allclose(quarters(depth)[..., 0], [[60000, 0.004], [60000, 0]], rtol=2e-5)

    def test_a_back_shows_only_if_it_is_two_sided_and_a_mirror_image_keeps_its_front(self):
        write_obj("a.obj", {"Wall": wall(0, 0.4)})
        places = {"Plain": (-0.5, 0.5, 0), "Mirrored": (0.5, 0.5, 0), "Turned": (-0.5, -0.5, 0), "Both": (0.5, -0.5, 0)}
        scales = {"Plain": 1, "Mirrored": [-1, 1, 1], "Turned": [-1, 1, -1], "Both": [-1, 1, -1]}
        pack = self.compile({"inputs": [{"path": "a.obj", "name": name, "position": place, "scale": scales[name]}
                                        for name, place in places.items()],
                             "rules": [{"node": "*", "dynamic": True}, {"node": "Both", "two_sided": True}]},
                            *GEOMETRY_ONLY)
        (depth, _), (normals, _) = self.render(pack, dict(FRONT, mode="depth"), dict(FRONT, mode="normals"))
        self.assertClose(quarters(depth)[..., 0], [[1, 1], [0, 1]])
        self.assertClose(quarters(normals)[..., 2], [[1, 1], [0, 1]])

    def test_a_texture_stands_upright_and_its_holes_show_what_is_behind(self):
        tiles = np.array([[(255, 0, 0, 255), (0, 0, 255, 255)], [(188, 188, 188, 255), (255, 255, 255, 0)]], "u1")
        write_png("tiles.png", tiles.repeat(16, axis=0).repeat(16, axis=1))
        write_obj("back.obj", {"Back": (wall(-1, 3), "Green")}, {"Green": "Kd 0 1 0"})
        pack = self.compile({"inputs": [write_textured_wall("map_Kd tiles.png\nmap_d tiles.png"), "back.obj"]},
                            *GEOMETRY_ONLY)
        (albedo, _), (depth, _) = self.render(pack, dict(FRONT, mode="albedo"), dict(FRONT, mode="depth"))
        self.assertClose(quarters(albedo), [[(1, 0, 0), (0, 0, 1)], [(0.5, 0.5, 0.5), (0, 1, 0)]], 0.03)
        self.assertClose(quarters(depth)[..., 0], [[1, 1], [1, 2]])

    def test_crossing_panes_blend_in_the_right_order_on_both_sides_and_leave_no_depth(self):
        red = quad((-2, -2, -2), (2, -2, 0), (2, 2, 0), (-2, 2, -2))
        blue = quad((-2, -2, 0), (2, -2, -2), (2, 2, -2), (-2, 2, 0))
        pack = self.compile(write_obj("a.obj", {"A": (red, "Red"), "B": (blue, "Blue")},
                                      {"Red": "Kd 1 0 0\nd 0.5", "Blue": "Kd 0 0 1\nd 0.5"}), *GEOMETRY_ONLY)
        (albedo, _), (depth, _) = self.render(pack, dict(FRONT, mode="albedo"), dict(FRONT, mode="depth"))
        self.assertClose(albedo[SIDE // 2, [12, 20]], [(0.25, 0, 0.5), (0.5, 0, 0.25)], 0.01)
        self.assertEqual(depth.max(), 0)

    def test_doors_are_open_unless_they_are_named(self):
        pack = self.compile(write_obj("a.obj", {"Gate-door": wall(), "Back": wall(-1, 3)}), *GEOMETRY_ONLY)
        views = [dict(FRONT, mode="depth", closed=closed) for closed in ([], ["Gate-door"], [])]
        self.assertClose([picture.mean() for picture, _ in self.render(pack, *views)], [2, 1, 2])

    def test_several_packs_stand_where_their_origins_put_them(self):
        far = 3_000_000
        packs = [self.compile(write_obj(f"{i}.obj", {"Wall": wall(-i, 0.4 + 2 * i) + (far, 0, 0),
                                                     "Post": box((0, 0, 0), (1, 1, 1)) + (far + 5000 * i, 9, 0)}),
                              *GEOMETRY_ONLY, out=f"{i}.spk") for i in range(2)]
        self.call("sceneview", *packs, "--screenshot", "a.pfm", "--mode", "depth", "--size", "9x9", "--fov", 90,
                  "--eye", f"{far},0,1", "--target", f"{far},0,0")
        self.assertClose(read_pfm("a.pfm")[4, [0, 4, 8], 0], [2, 1, 2], 1e-3)


class Light(PictureTest):
    def lit_wall(self, lights, *flags, rules=(), sky=(0, 0, 0), material="Ke 0 0 2"):
        return self.compile({"inputs": [write_textured_wall(material)], "rules": list(rules),
                             "light": {"sky": sky, "lights": lights, "texels_per_metre": 16}}, *flags)

    def test_lamps_look_the_same_baked_and_at_run_time(self):
        lamps = [{"type": "point", "position": [0.5, 0, 1], "candela": 10, "color": [1, 0, 0]},
                 {"type": "spot", "position": [0, 0, 2], "direction": [0, 0, -1], "candela": 40, "inner": 10,
                  "outer": 40, "color": [0, 1, 0]},
                 {"type": "sun", "direction": [0, -3, -4], "lux": 10, "color": [0, 0, 1]}]
        unbaked = self.lit_wall(lamps, *GEOMETRY_ONLY)
        (light, _), (lit, _) = self.render(unbaked, dict(FRONT, mode="light"), dict(FRONT, mode="lit"))
        self.assertClose(light[SIDE // 2, 3 * SIDE // 4, [0, 2]], [10, 8], 0.05)
        self.assertClose(lit, light / np.pi + (0, 0, 2))
        for bake in "all", "none":
            pack = self.lit_wall([dict(lamp, bake=bake) for lamp in lamps], *BAKE_ONLY)
            self.assertLess(np.abs(self.look(pack, "light") - light).mean(), 0.25)

    def test_a_lamp_at_run_time_fades_out_at_its_range(self):
        Path("lamp.gltf").write_text(json.dumps({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
            "nodes": [{"translation": [0, 0, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
            "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 10, "range": 1.5}]}}}))
        light = self.look(self.compile({"inputs": [write_textured_wall(""), "lamp.gltf"]}, *GEOMETRY_ONLY), "light")
        self.assertClose(light[[0, SIDE // 2], [0, SIDE // 2], 0], [0, 10 * (1 - 1.5 ** -4)], 0.1)

    def test_probes_light_what_has_no_lightmap(self):
        for rule in {"dynamic": True}, {"lighting": "probes"}:
            pack = self.lit_wall([], *BAKE_ONLY, sky=[1, 2, 3], rules=[{"node": "*", **rule}], material="")
            wanted = self.ask(pack, {"op": "probe", "point": [0, 0, 0.01], "normal": [0, 0, 1]})[0]["irradiance"]
            np.testing.assert_allclose(self.look(pack, "light").mean(axis=(0, 1)), wanted, rtol=0.1)

    def test_a_normal_map_turns_a_surface_to_the_light_baked_or_not(self):
        tilts = np.array([[(128, 204, 230)], [(128, 51, 230)]], "u1")  # up, and down, by 37 degrees
        write_png("bumps.png", tilts.repeat(16, axis=0).repeat(32, axis=1))
        sun = [{"type": "sun", "direction": [0, -3, -4], "lux": 100}]
        for flags in GEOMETRY_ONLY, (*BAKE_ONLY, "--set", "light.directional=true"):
            light = self.look(self.lit_wall(sun, *flags, material="norm bumps.png"), "light")
            self.assertClose(quarters(light)[:, 0, 0], [100, 28], 5)

    def test_a_bump_that_turns_from_a_grazing_sun_is_not_black_under_a_sky(self):
        write_png("bumps.png", np.full((8, 8, 3), (128, 51, 230), "u1"))
        sun = [{"type": "sun", "direction": [0, -10, -1], "lux": 1000}]
        pack = self.lit_wall(sun, *BAKE_ONLY, sky=[35, 35, 35], material="norm bumps.png")
        self.assertClose(quarters(self.look(pack, "light"))[..., 0], 35 * np.pi, 30)

    def test_the_sky_is_behind_everything_and_on_sky_surfaces(self):
        write_obj("a.obj", {"Window": wall(0, 0.5)})
        pack = self.compile({"inputs": ["a.obj"], "light": {"sky": [1, 2, 4]}, "rules": [{"node": "*", "sky": True}]},
                            *GEOMETRY_ONLY)
        (lit, _), (depth, _) = self.render(pack, dict(FRONT, mode="lit"), dict(FRONT, mode="depth"))
        self.assertClose(lit, np.broadcast_to([1, 2, 4], lit.shape), 0.02)
        self.assertClose(depth[SIDE // 2, [0, SIDE // 2], 0], [0, 1])

    def test_a_png_is_exposed_alike_in_any_light_and_albedo_is_plain_srgb(self):
        packs = (self.lit_wall([{"type": "sun", "direction": [0, 0, -1], "lux": lux}], *GEOMETRY_ONLY,
                               material="Kd 0.5 0.2 0.05") for lux in (0.01, 100000))
        dim, bright = [self.png(pack) for pack in packs]
        self.assertClose(dim, bright, 1)
        self.assertTrue(130 < bright[8, 8, 0] < 200, bright[8, 8])
        self.assertClose(self.png("scene.spk", "--mode", "albedo")[8, 8], [188, 124, 63], 1)

    def test_an_unlit_model_does_not_burn_out_the_sky_however_much_of_the_picture_it_fills(self):
        model = Document().paint(extensions={"KHR_materials_unlit": {}})
        pack = self.compile(model.save(), "--preset", "draft", "--no-lod", "--no-vis")
        far, near = (json.loads(self.call("sceneview", pack, "--screenshot", "a.png", "--size", "16x16", "--eye", f"0.5,1,{z}",
                                          "--target", "0.5,1,0").stdout)["exposure"] for z in (20, 3.95))
        self.assertLess(near, 3 * far)

    def test_the_meter_is_not_misled_by_levels_coarser_than_the_picture_shows(self):
        blocks = np.concatenate([box((x, 0, z), (x + 0.97, 3, z + 0.97)) for x in range(30) for z in range(30)])
        pack = self.compile(write_obj("a.obj", {"Blocks": blocks}), "--preset", "draft", "--no-vis",
                            "--set", "light.texels_per_metre=3")
        sky = self.png(pack, "--size", "640x480", "--eye", "15,30,55", "--target", "15,0,15", "--fov", 60)[-1, 0]
        self.assertLess(sky.max(), 170)

    def test_only_a_png_is_anti_aliased(self):
        slanted = np.array([[(-1, -1, 0), (1, -0.7, 0), (0.2, 1, 0)]])
        pack = self.compile(write_obj("a.obj", {"A": (slanted, "White")}, {"White": "Kd 1 1 1"}), *GEOMETRY_ONLY)
        self.assertGreater(len(np.unique(self.png(pack, "--mode", "albedo"))), 3)
        self.assertEqual(len(np.unique(self.png(pack, "--mode", "albedo", "--samples", 1))), 2)
        self.assertEqual(len(np.unique(self.look(pack, "albedo"))), 2)

    def test_anti_aliasing_leaves_the_light_along_inner_edges_alone(self):
        floor = np.concatenate([quad((x, -0.3, 1), (x + 0.5, -0.3, 1), (x + 0.5, -0.3, -4), (x, -0.3, -4))
                                for x in np.arange(-4, 4, 0.5)])
        pack = self.compile({"inputs": [write_obj("a.obj", {"Floor": floor})], "light": {
            "sky": [0, 0, 0], "lights": [{"type": "point", "position": [0, 0.3, -0.3], "candela": 1}]}}, *BAKE_ONLY)
        smooth, plain = (self.png(pack, "--mode", "light", "--exposure", 0.3, "--samples", count) for count in (4, 1))
        self.assertClose(smooth[10:], plain[10:], 25)


class Outdoors(PictureTest):
    def glowing_floor(self, effects, sky=(0, 0, 1)):
        write_obj("a.obj", {"Floor": (box((-50, -1, -50), (50, 0, 50)), "Lava")}, {"Lava": "Kd 0 0 0\nKe 1 0 0"})
        return self.compile({"inputs": ["a.obj"], "light": {"sky": sky}, "effects": effects}, *GEOMETRY_ONLY)

    def test_each_kind_of_fog_follows_its_formula(self):
        slopes = (np.arange(SIDE) + 0.5) * 2 / SIDE - 1
        distance = 4 * np.sqrt(1 + slopes ** 2 + slopes[:, None] ** 2)
        kinds = [({"type": "linear", "start": 2, "end": 6}, np.clip((6 - distance) / 4, 0, 1)),
                 ({"type": "exponential", "density": 0.2}, np.exp(-0.2 * distance)),
                 ({"type": "height", "density": 0.2, "height": 2, "falloff": 2, "color": [0, 0, 1]},
                  np.exp(-0.2 * distance * np.sinh(1)))]
        for fog, clear in kinds:
            lit = self.look(self.glowing_floor({"fog": fog}), "lit", eye=[0, 4, 0], up=[0, 0, -1])
            self.assertClose(lit, np.dstack([clear, 0 * clear, 1 - clear]), 0.005)

    def test_the_sky_turns_with_time(self):
        write_png("sky.png", np.repeat([[(255, 0, 0), (0, 255, 0), (0, 0, 255), (99, 99, 99)]], 16, axis=1)
                  .repeat(32, axis=0).astype("u1"))
        pack = self.glowing_floor({"sky_rotation": 10}, "sky.png")
        view = dict(FRONT, eye=[0, 90, 0], fov=10)
        then, still, later = self.render(pack, dict(view, target=[1, 90, 1]), dict(view, target=[1, 90, -1]),
                                         dict(view, target=[1, 90, -1], time=9))
        self.assertClose(later[0], then[0], 0.01)
        self.assertGreater(np.abs(still[0] - then[0]).max(), 0.5)

    def test_particles_add_or_hide_and_repeat_at_the_same_time(self):
        puff = {"velocity": [0, 0, 0], "spread": 0.1, "size": [1]}
        pack = self.glowing_floor({"emitters": [dict(puff, position=[-1, 2, 0], color=[[0, 1, 0, 1]], additive=True),
                                                dict(puff, position=[1, 2, 0], color=[[0, 0, 0, 1]])]})
        view = dict(FRONT, eye=[0, 4, 0], up=[0, 0, -1])
        first, later, again = (shot[0] for shot in self.render(pack, *(dict(view, time=t) for t in (3, 3.5, 3))))
        fire, smoke = first[SIDE // 2, SIDE // 4], first[SIDE // 2, 3 * SIDE // 4]
        self.assertTrue(fire[0] == 1 and fire[1] > 2 and smoke[0] < 0.05, (fire, smoke))
        self.assertTrue((first == again).all() and (first != later).any())

    def test_glass_dims_the_particles_behind_it_and_no_others(self):
        write_obj("a.obj", {"Pane": (wall(0, 5), "Smoked")}, {"Smoked": "Kd 0 0 0\nd 0.75"})
        for rate in 10, 2000:  # judged one by one, and as a whole
            puff = {"velocity": [0, 0, 0], "size": [0.5], "rate": rate, "color": [[0, 1, 0, 1]], "additive": True}
            emitters = [dict(puff, position=[-1.5, 0, -1]), dict(puff, position=[0.5, 0, 1])]
            emitters[0]["size"] = [1.5]  # three times as far, so the two look alike
            pack = self.compile({"inputs": ["a.obj"], "light": {"sky": [0, 0, 0]}, "effects": {"emitters": emitters}},
                                *GEOMETRY_ONLY)
            row = self.look(pack, "lit", eye=[0, 0, 2])[SIDE // 2, :, 1]
            self.assertClose(row[:SIDE // 2].sum() / row[SIDE // 2:].sum(), 0.25, 0.03)

    def test_billboards_face_the_eye_freely_or_about_their_axis(self):
        write_obj("a.obj", {"Card": wall(0, 0.5)})
        beside, above = (dict(FRONT, mode="depth", eye=eye) for eye in ([2, 0, 0], [0, 1.2, -1.6]))
        for kind, spread_from_above in ("camera", 0), ("axis", 0.5):
            pack = self.compile({"inputs": ["a.obj"], "rules": [{"node": "Card", "billboard": kind}]}, *GEOMETRY_ONLY)
            depths = [picture[picture > 0] for picture, _ in self.render(pack, beside, above)]
            self.assertClose([depths[0].mean(), np.ptp(depths[0]), np.ptp(depths[1])], [2, 0, spread_from_above], 0.11)

    def test_terrain_is_drawn_where_rays_meet_it_and_takes_the_light(self):
        write_png("hill.png", (255 * np.outer(*[np.hanning(40)] * 2)).astype("u1"))
        pack = self.compile({"terrain": {"heightmap": "hill.png", "size": [10, 10], "height": [0, 1]},
                             "light": {"sky": [0, 0, 0], "lights": [{"type": "sun", "direction": [1, -2, 0], "lux": 10}]}},
                            *BAKE_ONLY)
        view = dict(FRONT, eye=[5, 4, 5], target=[5, 0, 5], up=[0, 0, -1], size=[4, 4])
        (depth, _), (light, _) = self.render(pack, dict(view, mode="depth"), dict(view, mode="light"))
        rays = [{"origin": [5, 4, 5], "direction": [x, -1, z]} for z in (-0.75, -0.25, 0.25, 0.75)
                for x in (-0.75, -0.25, 0.25, 0.75)]
        hits, lights = (self.ask(pack, *(dict(ray, op=op) for ray in rays)) for op in ("ray", "light"))
        self.assertClose(depth[..., 0].ravel(),
                         [hit["distance"] / np.linalg.norm(ray["direction"]) for hit, ray in zip(hits, rays)], 0.01)
        self.assertClose(light.reshape(-1, 3), [answer["irradiance"] for answer in lights], 0.1)


class Detail(PictureTest):
    def test_levels_and_progressive_meshes_keep_the_shape_with_fewer_triangles(self):
        steps = np.linspace(-1, 1, 25)
        cells = np.concatenate([quad((x, y, 0), (X, y, 0), (X, Y, 0), (x, Y, 0))
                                for x, X in zip(steps, steps[1:]) for y, Y in zip(steps, steps[1:])])
        cells[..., 2] = -0.2 * (cells[..., :2] ** 2).sum(axis=2)
        pack = self.compile(write_obj("a.obj", {"Dome": cells}), "--no-light", "--no-vis", "--set", "lod.progressive=true")
        view = dict(FRONT, mode="depth", fov=60, cull="none")
        shots = self.render(pack, view, dict(view, lod=1), dict(view, lod_error=1000), dict(view, progressive=0.3),
                            dict(view, progressive=1))
        self.assertClose([line["triangles"] / len(cells) for _, line in shots], [1, 0.5, 0.1, 0.3, 1], 0.03)
        for picture, _ in shots:
            self.assertClose(picture, shots[0][0], 0.03)

    def test_every_overlay_draws_something(self):
        room = {"Room": box((-4, -1.5, -6), (4, 1.5, 2))[:, ::-1]}
        crates = {f"Crate{i}": box((i % 8 - 4, -1.5, i // 8 - 5), (i % 8 - 3.5, -1, i // 8 - 4.5)) for i in range(24)}
        pack = self.compile({"inputs": [write_obj("a.obj", room | crates)],
                             "light": {"lights": [{"type": "point", "position": [0, 1, 0], "candela": 5}]}},
                            "--no-lod", "--preset", "draft", "--set", "light.texels_per_metre=2")
        overlays = ["none", "wireframe", "cells", "portals", "octree", "bvh", "probes"]
        plain, *others = self.render(pack, *(dict(FRONT, mode="albedo", size=[96, 96], overlay=name) for name in overlays))
        for name, (picture, _) in zip(overlays[1:], others):
            self.assertGreater((np.abs(picture - plain[0]).max(axis=2) > 0.05).mean(), 0.002, name)


class Drivers(PictureTest):
    def test_textures_look_the_same_without_the_s3tc_extension(self):
        noise = np.random.default_rng(1).integers(0, 256, (SIDE, SIDE, 4), "u1")
        noise[:8, :8] //= 64  # blocks of nearly one colour take the encoder's other modes
        write_png("opaque.png", noise[:22, :30, :3])
        write_png("glass.png", noise)
        for material in "map_Kd opaque.png", "map_Kd glass.png\nmap_d glass.png\nd 0.9":
            pack = self.compile(write_textured_wall(material), *GEOMETRY_ONLY)
            pictures = []
            for missing in "", "-GL_EXT_texture_compression_s3tc":
                Path("views.jsonl").write_text(json_lines(
                    dict(FRONT, mode="albedo", eye=[0, 0, z], screenshot=f"{z}.pfm") for z in (1, 8)))
                self.call("sceneview", pack, "--views", "views.jsonl",
                          env=dict(os.environ, MESA_EXTENSION_OVERRIDE=missing))
                pictures.append(np.array([read_pfm("1.pfm"), read_pfm("8.pfm")]))
            self.assertGreater(pictures[0][0].std(), 0.05)
            self.assertClose(pictures[1], pictures[0], 0.025)

    def test_no_shader_takes_derivatives_after_a_branch_or_a_discard(self):
        """Mesa gives the right answer there, though GLSL does not promise it, so this reads the source."""
        derivative = re.compile(r"\b(texture(Proj)?(Offset)?|dFd[xy]|fwidth)\(")
        branch = re.compile(r"\b(if|for|while|discard)\b|\?|&&|\|\|")
        for path in *ROOT.glob("runtime/gl/shaders/*"), *ROOT.glob("tools/sceneview/shaders/*"):
            source = re.sub(r"//.*|#.*", "", path.read_text())
            for name, body in re.findall(r"(\w+)\([^()]*\)\n\{(.*?)\n\}", source, re.S):
                for use in derivative.finditer(body):
                    self.assertNotRegex(body[:use.start()], branch, f"{path.name}: {name}")
                    if name != "main":
                        self.assertRegex(source, rf"main\(\)\n\{{\s+\w+ \w+ = {name}\(\);")
                        self.assertEqual(source.count(f"{name}("), 2, f"{path.name}: {name}")


class Mistakes(PictureTest):
    def setUp(self):
        super().setUp()
        self.pack = self.compile(write_obj("a.obj", {"Wall": wall()}), *GEOMETRY_ONLY)

    def test_a_bad_view_is_explained_before_any_is_drawn(self):
        for line, wanted in [('{"screenshot":"b.pfm","lod_eror":1}', "line 2: .*'lod_error'"),
                             ('{"screenshot":"b.pfm","mode":"albido"}', "'albedo'"),
                             ('{"screenshot":"b.pfm","eye":[1,2]}', "'eye' takes three numbers"),
                             ('{"screenshot":"b.pfm","size":[1.5,2]}', "two whole numbers"),
                             ('{"screenshot":"b.pfm","fov":"wide"}', "'fov' takes a number"),
                             ('{"screenshot":"b.pfm","closed":"Door"}', "a list of strings"),
                             ('{"screenshot":"b.jpg"}', r"\.png or \.pfm"),
                             ("{}", "line 2: .*names no file"), ("[", "one JSON object")]:
            Path("views.jsonl").write_text(json_lines([{"screenshot": "a.pfm"}]) + line)
            self.assertRegex(self.call("sceneview", self.pack, "--views", "views.jsonl", status=2).stderr,
                             rf"views.jsonl: error\[bad-view\].*{wanted}")
            self.assertFalse(Path("a.pfm").exists())

    def test_a_pack_may_be_overwritten_while_its_pictures_are_taken(self):
        view = dict(FRONT, mode="depth", screenshot="a.pfm")
        Path("views.jsonl").write_text(json_lines([view] * 300))
        with subprocess.Popen([BUILD / "bin/sceneview", self.pack, "--views", "views.jsonl"],
                              stdout=subprocess.PIPE) as viewer:
            viewer.stdout.readline()
            Path(self.pack).write_bytes(b"")
            viewer.stdout.read()
        self.assertEqual(viewer.returncode, 0)
        self.assertClose(read_pfm("a.pfm"), 1)

    def test_failures_have_their_exit_statuses(self):
        shot = ("--screenshot", "a.pfm", "--size", "4x4")
        self.assertIn("none.spk: error", self.call("sceneview", "none.spk", *shot, status=1).stderr)
        self.assertIn("a.obj: error[not-a-pack]", self.call("sceneview", "a.obj", *shot, status=1).stderr)
        self.call("sceneview", self.pack, *shot, "--size", "0x4", status=2)
        self.call("sceneview", self.pack, *shot, "--eye", "1,1,1", "--target", "1,1,1", status=2)
        self.call("sceneview", self.pack, *shot, "--camera", "Nobody", status=2)
        self.call("sceneview", self.pack, *shot, "--screenshot", "a.obj/a.pfm", "--mode", "depth", status=3)

    def test_it_says_when_there_is_no_display_or_no_opengl_3_3(self):
        headless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        self.assertIn("use --screenshot", self.call("sceneview", self.pack, status=1, env=headless).stderr)
        old = dict(headless, MESA_GL_VERSION_OVERRIDE="3.1", LIBGL_ALWAYS_SOFTWARE="1")
        self.assertIn("OpenGL 3.3 is needed", self.call("sceneview", self.pack, "--screenshot", "a.png",
                                                        status=1, env=old).stderr)

    def test_plain_opengl_3_3_is_enough(self):
        plain = dict(os.environ, MESA_GL_VERSION_OVERRIDE="3.3", MESA_GLSL_VERSION_OVERRIDE="330",
                     MESA_EXTENSION_OVERRIDE="-GL_ARB_clip_control")
        done = self.call("sceneview", self.pack, "--screenshot", "a.pfm", "--mode", "depth", "--size", "4x4",
                         "--eye", "0,0,0.004", "--target", "0,0,0", env=plain)
        self.assertEqual(json.loads(done.stdout)["triangles"], 2)
        self.assertClose(read_pfm("a.pfm"), 0.004, 1e-6)


if __name__ == "__main__":
    unittest.main()

"""Tiled worlds: they act as one scene, an edit stays local, and the folder is kept safely."""

import json
import shutil
from pathlib import Path

import numpy as np

from support import GEOMETRY_ONLY, ProgramTest, box, quad, write_obj, write_png

UP, DOWN = np.array([0, 1, 0]), np.array([0, -1, 0])
SUN = {"type": "sun", "direction": [1, -0.5, 0.1], "lux": 5000}
QUICK_LIGHT = {"texels_per_metre": 1, "samples": 16, "bounces": 1, "probe_spacing": 8, "sky": [300, 400, 600]}


def ground(width, depth, x=0, z=0):
    return quad((x, 0, z), (x, 0, z + depth), (x + width, 0, z + depth), (x + width, 0, z))


def bumps(count, step):
    """A rough sheet of count x count cells."""
    x, z = np.indices((count + 1, count + 1)) * step
    points = np.dstack([x, np.sin(x * 0.9) * np.cos(z * 0.7) * 0.3, z])
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def area(triangles):
    return np.linalg.norm(np.cross(*(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1)), axis=1).sum() / 2


def files(index):
    return {path.name: path.read_bytes() for path in [Path(index), *Path(f"{index}.tiles").iterdir()]}


class TileTest(ProgramTest):
    def world(self, objects, *flags, tile=10, out="town.spk", **more):
        return self.compile({"inputs": [write_obj("town.obj", objects)], "world": {"tile": tile}, **more}, *flags, out=out)

    def entries(self, index, kind="tile"):
        return [dict(entry, path=f"{index}.tiles/{entry['file']}") for entry in self.facts(index)["tiles"]
                if entry["kind"] == kind]

    def light(self, pack, points, **state):
        answers = self.ask(pack, *({"op": "light", "origin": point + UP / 100, "direction": DOWN, **state}
                                   for point in np.array(points, dtype=float)))
        return np.array([answer["irradiance"] for answer in answers])


class Geometry(TileTest):
    def test_rays_meet_what_they_meet_in_one_pack(self):
        rng = np.random.default_rng(1)
        huts = np.concatenate([box(at, at + rng.uniform(1, 6, 3)) for at in rng.uniform(-18, 14, (12, 3)) * (1, 0, 1)])
        objects = {"Ground": bumps(12, 3.1) - (19, 0.5, 17), "Huts": huts, "Wall": box((-15, 0, 9.9), (15, 2, 10))}
        tiled, whole = self.world(objects, *GEOMETRY_ONLY), self.world(objects, *GEOMETRY_ONLY, tile=0, out="one.spk")
        self.assertEqual(len(self.entries(tiled)), 20)
        rays = [{"op": "ray", "origin": origin, "direction": way} for origin, way in
                zip(rng.uniform((-25, 0.5, -25), (25, 8, 25), (300, 3)), rng.normal(size=(300, 3)) * (1, 0.2, 1))]
        rays += [{"op": "ray", "origin": [x, 20, z], "direction": DOWN} for x in (-10, 0, 10) for z in (-10, 0, 3)]
        for got, wanted in zip(self.ask(tiled, *rays), self.ask(whole, *rays), strict=True):
            self.assertEqual(got.get("node"), wanted.get("node"))
            self.assertClose(got.get("distance", 0), wanted.get("distance", 0), 1e-3)

    def test_a_small_part_of_a_wide_node_stays_whole_and_solid(self):
        pack = self.world({"Huts": np.concatenate([box((8, 0, 8), (13, 3, 13)), box((30, 0, 0), (32, 2, 2))])},
                          *GEOMETRY_ONLY)
        self.assertEqual([entry["triangles"] for entry in self.entries(pack)], [12, 12])
        self.assertTrue(self.ask(pack, {"op": "inside", "point": [8.5, 1, 8.5]})[0]["inside"])

    def test_millimetres_hold_thousands_of_kilometres_out(self):
        hut, far = write_obj("hut.obj", {"Hut": box((0.0013, 0, 0), (2, 2, 2))}), np.array([6.4e6 + 0.37, 900, -3e6])
        pack = self.compile({"inputs": [hut, {"path": hut, "position": far.tolist()}], "world": {"tile": 100}}, "--no-light")
        for place in np.zeros(3), far:
            [hit] = self.ask(pack, {"op": "ray", "origin": place + (-1, 1, 1.3), "direction": [1, 0, 0]})
            self.assertClose(hit["distance"], 1.0013)
            self.assertClose(hit["position"], place + (0.0013, 1, 1.3))

    def test_a_door_in_another_tile_is_found_by_name(self):
        pack = self.world({"Ground": ground(40, 10), "Gate-door": box((35, 0, 0), (35.1, 3, 10))}, *GEOMETRY_ONLY)
        ray = {"op": "ray", "origin": [1, 1, 5], "direction": [1, 0, 0]}
        self.assertEqual([one["hit"] for one in self.ask(pack, {**ray, "closed": ["Gate-door"]}, ray)], [True, False])
        self.assertIn("no door is called", self.call("scenedump", pack, "--query", status=1,
                                                     stdin=json.dumps({**ray, "closed": ["Gat"]})).stderr)

    def test_terrain_stays_a_heightfield_and_answers_as_one(self):
        rng = np.random.default_rng(2)
        write_png("hills.png", rng.integers(0, 65535, (40, 47), dtype=np.uint16))
        scene = {"terrain": {"heightmap": "hills.png", "size": [31, 27], "height": [2, 5], "position": [-12.3, 1, 4]}}
        tiled = self.compile({**scene, "world": {"tile": 10}}, *GEOMETRY_ONLY)
        whole = self.compile(scene, *GEOMETRY_ONLY, out="one.spk")
        rays = [{"op": "ray", "origin": origin, "direction": DOWN} for origin in rng.uniform((-12, 9, 4), (18, 9, 31), (200, 3))]
        self.assertClose(*([hit["distance"] for hit in self.ask(pack, *rays)] for pack in (tiled, whole)), 1e-3)
        self.assertEqual({self.facts(entry["path"])["stored_triangles"] for entry in self.entries(tiled)}, {0})

    def test_every_level_and_stand_in_keeps_the_borders_that_it_shares(self):
        pack = self.world({"Ground": bumps(48, 0.83)}, "--no-light", "--no-vis")

        def border(entry, *flags):
            points = self.export(entry["path"], *flags).reshape(-1, 3)
            return {tuple(point) for point in points[abs(points[:, 0] - 20) < 1e-4].round(3)}

        tiles = self.entries(pack)
        stand_ins = [entry for entry in self.entries(pack, "stand-in") if entry["level"] == 1]
        full = set().union(*map(border, tiles))
        self.assertGreater(len(full), 48)
        for entries, flags in (tiles, ("--lod", 3)), (stand_ins, ()):
            left = [entry for entry in entries if entry["bounds"][0][0] < 19]
            self.assertEqual(set().union(*(border(entry, *flags) for entry in left)), full)
        self.assertLess(sum(entry["triangles"] for entry in stand_ins), 0.7 * sum(entry["triangles"] for entry in tiles))

    def test_a_stand_in_fuses_paving_that_would_vanish_stone_by_stone(self):
        stones = np.concatenate([box((0, -0.1, 0), (0.5, 0, 0.5)) + (x / 2, 0, z / 2) for x, z in np.ndindex(24, 24)])
        pack = self.world({"Paving": stones, "Post": box((300, 0, 0), (301, 1, 1))}, "--no-light", "--no-vis", tile=128)
        [root] = [entry for entry in self.entries(pack, "stand-in") if entry["level"] == 1 and entry["bounds"][0][0] < 1]
        shape = self.export(root["path"])
        tops = shape[np.cross(shape[:, 1] - shape[:, 0], shape[:, 2] - shape[:, 0])[:, 1] > 0]
        self.assertGreater(area(tops), 0.8 * 144)
        self.assertLess(len(shape), len(stones) / 10)

    def test_textures_are_stored_once(self):
        write_png("paint.png", np.random.default_rng(3).integers(0, 255, (256, 256, 3), dtype=np.uint8))
        write_obj("town.obj", {"Ground": (ground(30, 30), "Paint")}, {"Paint": "map_Kd paint.png"})
        pack = self.compile({"inputs": ["town.obj"], "world": {"tile": 10}}, *GEOMETRY_ONLY)
        [library] = self.entries(pack, "library")
        self.assertGreater(library["bytes"], 256 * 256 / 2)
        self.assertLess(max(entry["bytes"] for entry in self.entries(pack)), 256 * 256 / 8)
        self.call("scenedump", pack, "--verify")

    def test_an_export_has_every_tile(self):
        objects = {"Ground": bumps(10, 3), "Hut": box((8, 0, 8), (13, 3, 13))}
        pack = self.world(objects, *GEOMETRY_ONLY)
        self.assertClose(area(self.export(pack)), area(np.concatenate(list(objects.values()))), 1e-3)
        self.assertEqual(Path("export.obj.mtl").read_text().count("newmtl"), 1)
        self.call("scenedump", pack, "--export", "town.glb")
        self.assertEqual({path.name for path in Path().glob("*.glb")}, {f"town_{x}_{z}.glb" for x, z in np.ndindex(3, 3)})

    def test_too_many_or_too_small_tiles_are_refused(self):
        write_obj("plain.obj", {"Plain": ground(2000, 2000)})
        for side, status, code in (1, 1, "too-many-tiles"), (0.01, 2, "bad-value"):
            self.assertIn(code, self.call("scenec", "plain.obj", "--set", f"world.tile={side}", status=status).stderr)
        self.assertEqual([path.name for path in Path().iterdir()], ["plain.obj"])

    def test_tiles_are_suggested_for_a_scene_too_wide_for_floats(self):
        write_obj("far.obj", {"A": box((0, 0, 0), (1, 1, 1)), "B": box((40000, 0, 0), (40001, 1, 1))})
        self.assertIn("world.tile=400", self.call("scenec", "far.obj", *GEOMETRY_ONLY).stderr)


class Light(TileTest):
    def test_shadows_and_lamps_cross_borders_with_no_step(self):
        lamp = {"type": "point", "position": [28, 3, 16], "candela": 20000}
        objects = {"Ground": ground(50, 20), "Tower": box((0, 0, 1), (2, 24, 7))}
        flags, light = ("--no-vis", "--no-lod"), {**QUICK_LIGHT, "lights": [SUN, lamp]}
        tiled, whole = self.world(objects, *flags, light=light), self.world(objects, *flags, light=light, tile=0, out="one.spk")
        shaded, lit_by_lamp = (41, 0, 8), (32, 0, 16)
        np.testing.assert_allclose(*(self.light(pack, [shaded, lit_by_lamp, (45, 0, 18)]) for pack in (tiled, whole)), rtol=0.05)
        border = np.array([(x, 0, z) for x in (10, 20, 30, 40) for z in np.arange(0.3, 20, 0.7)])
        np.testing.assert_allclose(*(self.light(tiled, border + (gap, 0, 0)) for gap in (-0.001, 0.001)), rtol=0.015)

    def test_a_far_hill_casts_its_shadow_as_a_proxy(self):
        hill = bumps(24, 0.4)
        hill[..., 1] = 16 * np.sin(hill[..., 0] / 9.6 * np.pi) * np.sin(hill[..., 2] / 9.6 * np.pi)
        objects, light = {"Ground": ground(10, 20, x=20), "Hill": hill}, {**QUICK_LIGHT, "lights": [SUN]}
        tiled, whole = (self.light(self.world(objects, "--no-vis", "--no-lod", light=light, tile=tile), [(23, 0, 6.6), (23, 0, 17)])
                        for tile in (10, 0))
        self.assertLess(whole[0, 0], whole[1, 0] / 2)
        np.testing.assert_allclose(tiled, whole, rtol=0.1)

    def test_each_light_group_is_stitched_and_reaches_the_stand_ins(self):
        lamp = {"type": "point", "position": [9, 3, 5], "candela": 100, "group": "night"}
        light = {**QUICK_LIGHT, "lights": [{**SUN, "group": "day"}, lamp], "sky_group": "day", "groups": {"night": 0}}
        pack = self.world({"Ground": ground(20, 10), "Hut": box((11, 0, 1), (13, 2, 3))}, "--no-vis", light=light)
        border = np.array([(10, 0, z) for z in np.arange(0.3, 10, 0.7)])
        for groups in {}, {"day": 0, "night": 1}:
            sides = [self.light(pack, border + (gap, 0, 0), groups=groups) for gap in (-0.001, 0.001)]
            np.testing.assert_allclose(*sides, rtol=0.02)
            view = {"eye": [10, 900, 6], "target": [10, 0, 5], "fov": 0.5, "size": [8, 8], "groups": groups}
            (near, tiles), (far, stand_in) = self.render(pack, *({**view, "lod_error": error} for error in (0, 4)))
            self.assertLess(stand_in["triangles"], tiles["triangles"])
            np.testing.assert_allclose(far.mean(), near.mean(), rtol=0.1)

    def test_a_long_tunnel_of_small_pieces_stays_dark(self):
        ring = np.concatenate([box((0, 0, 0), (0.5, 0.1, 1)), box((0, 0.9, 0), (0.5, 1, 1)),
                               box((0, 0, 0), (0.5, 1, 0.1)), box((0, 0, 0.9), (0.5, 1, 1))])
        objects = {f"Ring{i}": ring + (i / 2, 0, 0) for i in range(70)}
        objects |= {"Front": box((-0.1, 0, 0), (0, 1, 1)), "Back": box((35, 0, 0), (35.1, 1, 1))}
        pack = self.world(objects, "--no-vis", "--no-lod", light={**QUICK_LIGHT, "sky": [9000] * 3}, tile=7)
        self.assertLess(self.light(pack, [(x, 0.1, 0.5) for x in np.arange(0.2, 35)]).max(), 0.01)


class Builds(TileTest):
    STREET = {"Ground": ground(80, 10), "Hut": box((2, 0, 2), (5, 3, 5))}

    def street(self, *flags, out="town.spk", **added):
        return self.world(self.STREET | added, "--no-vis", *flags, out=out, light={**QUICK_LIGHT, "samples": 4, "lights": [SUN]})

    def test_a_new_factor_gives_the_reflections_of_a_clean_build(self):
        objects = {"Floor": (box((0, -1, 0), (19, 0, 9)), "tin"), "Wall": (box((8, 0, 3), (12, 3, 3.05)), "tin")}
        model = write_obj("yard.obj", objects, {"tin": "Kd .8 .8 .8\nPm 1\nPr 0.3"})

        def build(factor, out, *flags):
            lamp = {"type": "point", "position": [10, 2, 6], "candela": 50, "group": "lamp"}
            light = {**QUICK_LIGHT, "samples": 4, "lights": [lamp], "groups": {"lamp": factor}}
            return files(self.compile({"inputs": [model], "world": {"tile": 10}, "light": light}, "--no-vis", "--preset", "draft",
                                      *flags, out=out))

        build(1, "a/yard.spk", "--cache", "cache")
        self.assertEqual(build(0.5, "b/yard.spk", "--cache", "cache"), build(0.5, "c/yard.spk"))

    def test_threads_shards_and_the_cache_give_the_same_bytes_and_an_edit_stays_local(self):
        plain = files(self.street("-j", 1, out="a/town.spk"))
        self.assertEqual(files(self.street("-j", 9, out="b/town.spk")), plain)
        for shard in 1, 2, 3:
            self.street("--cache", "cache", "--shard", f"{shard}/3", out="c/town.spk")
        self.assertFalse(Path("c").exists())
        self.assertEqual(files(self.street("--cache", "cache", "--report", "report.json", out="c/town.spk")), plain)
        stages = json.loads(Path("report.json").read_text())["assets"][0]["stages"]
        self.assertEqual([stage["cached"] for stage in stages if stage["name"] == "tiles"], [True])

        crate = box((74, 0, 4), (74.5, 0.5, 4.5))
        edited = self.street("--cache", "cache", out="c/town.spk", Crate=crate)
        self.assertEqual(files(edited), files(self.street(out="d/town.spk", Crate=crate)))
        unchanged = [entry["file"] in plain for entry in self.entries(edited)]
        self.assertEqual((unchanged[:6], unchanged[7:]), ([True] * 6, [False]))

    def test_lodgen_and_pvsgen_redo_every_tile_as_scenec_would(self):
        objects = {"Ground": bumps(8, 2.4), "Hut": box((2, 0, 2), (5, 3, 5))}
        settings = {"lodgen": "lod.ratios=[0.4]", "pvsgen": "vis.smallest_hole=1"}
        wanted = self.world(objects, "--no-light", *(f"--set={one}" for one in settings.values()), out="a/town.spk")
        pack = self.world(objects, "--no-light", "--no-vis")
        for program, setting in settings.items():
            self.call(program, pack, "-o", pack, "--set", setting)
        self.assertEqual(*([entry["file"] for entry in self.entries(one)] for one in (pack, wanted)))
        self.assertEqual(len(files(pack)), len(files(wanted)))
        self.assertEqual(self.call("pvsgen", "--check", pack, "--eyes", 1).stdout.count("The tile around"), 4)

    def test_only_our_own_stale_tiles_are_cleared_and_a_failed_build_changes_nothing(self):
        folder = Path("town.spk.tiles")
        before = files(self.world(self.STREET, *GEOMETRY_ONLY))
        for name in "notes.txt", "0" * 32 + ".spk":
            shutil.copy("town.spk", folder / name)
        kept = files("town.spk")
        self.call("scenec", "scene.json", "-o", "town.spk", *GEOMETRY_ONLY, "--set", "world.tile=20",
                  "--set", "budgets.triangles=5", status=1)
        self.assertEqual(files("town.spk"), kept)
        self.world(self.STREET, *GEOMETRY_ONLY, tile=20)
        self.assertEqual(set(files("town.spk")) - {entry["file"] for entry in self.entries("town.spk")},
                         set(kept) - set(before) | {"town.spk"})
        self.world(self.STREET, *GEOMETRY_ONLY, tile=0)
        self.assertEqual({path.name for path in folder.iterdir()}, set(kept) - set(before))

    def test_a_missing_damaged_or_foreign_tile_is_named_and_then_mended(self):
        pack = self.world(self.STREET, *GEOMETRY_ONLY)
        first, *_, last = (Path(entry["path"]) for entry in self.entries(pack))
        sound = last.read_bytes()
        near, far = (json.dumps({"op": "ray", "origin": [x, 1, 8], "direction": [0, -1, 0]}) for x in (1, 75))
        for code, data in ("missing-tile", None), ("damaged-pack", sound[:-9]), ("foreign-tile", first.read_bytes()):
            last.unlink()
            if data:
                last.write_bytes(data)
            self.call("scenedump", pack, "--query", stdin=near)
            for done in (self.call("scenedump", pack, "--query", stdin=far, status=1),
                         self.call("scenedump", pack, "--verify", status=1)):
                self.assertIn(f"{last}: error[{code}]", done.stderr)
            self.world(self.STREET, *GEOMETRY_ONLY)
            self.assertEqual(last.read_bytes(), sound)

"""A reader that was written from the specification alone gets the runtime's answers."""

import re
from pathlib import Path

import numpy as np
import second_reader
from manual import pot
from second_reader import COLLIDE, DRAW, Damaged, Pack
from support import GEOMETRY_ONLY, ROOT, ProgramTest, box, quad, write_obj, write_png

FAR = np.array([300000, 0, -200000])
QUICK_LIGHT = {"texels_per_metre": 2, "samples": 4, "bounces": 1, "probe_spacing": 8}


def sort_triangles(triangles):
    """In an order that depends on neither the triangles' nor which corner each starts at."""
    along = np.array([1, np.e, np.pi])
    starts = (triangles @ along).argmin(1)[:, None]
    turned = np.take_along_axis(triangles, ((starts + np.arange(3)) % 3)[..., None], 1)
    return turned[np.argsort(turned @ along @ np.sqrt([2, 3, 5]))]


def random_rays(count, low, high):
    random = np.random.default_rng(7)
    directions = random.normal(size=(count, 3))
    return zip(random.uniform(low, high, (count, 3)), directions / np.linalg.norm(directions, axis=1)[:, None])


class SecondReader(ProgramTest):
    def furnished_room(self, *flags, shift=np.zeros(3)):
        """Merged, instanced, mirrored, movable, hidden, two-sided and artist-reduced things."""
        ball = pot(16)[16:-16] * (3, 2.3, 1.7)
        bumpy = pot(6)[6:-6] * 2  # so creased that it is lit by vertex
        write_obj("pot.obj", {"Pot": ball})
        write_obj("room.obj", {
            "Room": (box((-4, 0, -4), (4, 3, 4))[:, ::-1] + shift, "Plaster"),
            "Sheet": (quad((-3, 0.5, 1), (0, 0.5, 1), (0, 2.5, 1.5), (-3, 2.5, 1.5)) + shift, "Cloth"),
            "Ramp-colonly": (box((2, 0.1, 2), (3, 1, 3)) + shift, "Plaster"),
            "Ivy-nocol": (box((2, 1.5, 2), (3, 2.5, 3)) + shift, "Cloth"),
            "Ball-dyn": (ball * 0.9 + (0, 2, -2) + shift, "Cloth"),
            "Bead": (bumpy + (0, 1, 3) + shift, "Plaster"),
            "Rock_LOD0": (ball * 0.8 + (-2, 0.6, -2) + shift, "Plaster"),
            "Rock_LOD1": (box((-2.5, 0.2, -2.3), (-1.5, 1, -1.7)) + shift, "Plaster"),
        }, {"Plaster": "Kd 0.7 0.7 0.7", "Cloth": "Kd 0.8 0.2 0.1"})
        pots = [{"path": "pot.obj", "position": (shift + (2.5, 1, z)).tolist(), "rotation": [10, 20, 30],
                 "scale": [x, 1, 1]} for x, z in ((1, -3), (-1.3, -1), (0.8, 0.6))]
        lamp = {"type": "point", "position": (shift + (0.3, 2.6, -0.4)).tolist(), "candela": 50}
        return self.read({"inputs": ["room.obj", *pots], "light": {**QUICK_LIGHT, "lights": [lamp]},
                          "rules": [{"node": "Sheet", "two_sided": True}]}, *flags)

    def read(self, scene, *flags):
        return Pack(Path(self.compile(scene, *flags)).read_bytes())

    def assertSameTriangles(self, got, wanted):
        self.assertClose(sort_triangles(got), sort_triangles(wanted))

    def test_the_checksums_hold_and_notice_a_changed_bit(self):
        self.assertEqual(second_reader.xxh32(b""), 0x02CC5D05)
        pack = self.read(write_obj("a.obj", {"Box": box((0, 0, 0), (1, 1, 1))}), *GEOMETRY_ONLY)
        data = Path("scene.spk").read_bytes()
        for offset in 24, 70, *pack.directory["offset"][pack.directory["count"] > 0].tolist():
            with self.assertRaises(Damaged):
                Pack(data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1:])

    def test_the_specification_has_every_kind_with_its_name(self):
        text = "".join(path.read_text() for path in (ROOT / "formats").glob("*.md"))
        self.furnished_room("--set", "lod.progressive=true", "--set", "vis.smallest_hole=1")
        names = {section["name"] for section in self.facts("scene.spk")["sections"]}
        self.assertEqual(names - set(re.findall(r"\w+", text)), set())

    def test_nodes_and_materials_match_in_a_scene_that_lies_far_out(self):
        pack = self.furnished_room(*GEOMETRY_ONLY, shift=FAR)
        facts = self.facts("scene.spk")
        self.assertTrue(pack.origin.any())
        for section in "nodes", "materials":
            self.assertEqual([pack.string(offset) for offset in getattr(pack, section)["name"]],
                             [entry["name"] for entry in facts[section]])
        self.assertClose(pack.nodes["world"][:, :, 3] + pack.origin, [node["position"] for node in facts["nodes"]], 0.05)
        self.assertClose(pack.materials["color"], [material["color"] for material in facts["materials"]])
        drawn = pack.triangles(lambda instance, chunk: pack.level(instance, chunk, 0)) + pack.origin
        self.assertClose([drawn.min((0, 1)), drawn.max((0, 1))], facts["bounds"], 1e-3)

    def test_each_level_has_the_triangles_that_are_exported(self):
        pack = self.furnished_room("--no-light", "--no-vis")
        counts = []
        for level in range(4):
            drawn = pack.triangles(lambda instance, chunk: pack.level(instance, chunk, level))
            self.assertSameTriangles(drawn, self.export("scene.spk", "--lod", level))
            counts.append(len(drawn))
        self.assertEqual(counts, sorted(set(counts), reverse=True))

    def test_parents_stand_in_for_their_chunks_as_they_do_in_an_export(self):
        path = ROOT / "tests/golden/crag.spk"
        pack = Pack(path.read_bytes())
        for level in range(5):
            drawn = pack.triangles(lambda _, chunk: pack.parent_level(chunk, level))
            self.assertSameTriangles(drawn, self.export(path, "--lod", level))
        self.assertLess(len(drawn), len(pack.triangles(lambda instance, chunk: pack.level(instance, chunk, 3))) / 4)

    def test_a_progressive_mesh_replays_to_level_0_by_way_of_what_is_exported(self):
        ball = pot(16)[16:-16]
        write_obj("a.obj", {"Top": (ball[:240], "Red"), "Bottom": (ball[240:], "Blue")},
                  {"Red": "Kd 1 0 0", "Blue": "Kd 0 0 1"})
        pack = self.read("a.obj", "--preset", "prop", "--set", "lod.progressive=true")
        steps = {len(triangles): triangles for triangles in pack.progressive(0)}
        self.assertGreater(len(steps), 100)
        self.assertSameTriangles(steps[max(steps)], pack.level(0, 0, 0))
        for share in 0.2, 0.7:
            exported = self.export("scene.spk", "--progressive", share)
            self.assertSameTriangles(steps[len(exported)], exported)

    def test_the_bvh_gives_the_same_hits(self):
        pack = self.furnished_room(*GEOMETRY_ONLY)
        rays = list(random_rays(300, (-4.5, 0, -4.5), (4.5, 3, 4.5)))
        answers = self.ask("scene.spk", *({"op": "ray", "origin": o, "direction": d} for o, d in rays))
        for ray, answer in zip(rays, answers, strict=True):
            hit = pack.cast(*ray, COLLIDE)
            self.assertEqual(hit is not None, answer["hit"])
            if hit:
                self.assertClose(hit["distance"], answer["distance"])
                self.assertEqual((pack.string(pack.nodes[hit["node"]]["name"]), hit["back"],
                                  pack.string(pack.materials[hit["traits"]["material"]]["name"])),
                                 (answer["node"], answer["back"], answer["material"]))
        self.assertLessEqual({"Room", "Pot", "Ball-dyn", "Ramp-colonly"}, {answer.get("node") for answer in answers})

    def test_the_lightmap_gives_the_same_irradiance(self):
        pack = self.furnished_room("--no-vis", "--no-lod")
        rays = list(random_rays(500, (-3.9, 0.1, -3.9), (3.9, 2.9, 3.9)))
        answers = self.ask("scene.spk", *({"op": "light", "origin": o, "direction": d} for o, d in rays))
        ways = set()
        for ray, answer in zip(rays, answers, strict=True):
            hit = pack.cast(*ray, DRAW)
            if hit["back"] and not hit["traits"]["flags"] & second_reader.TWO_SIDED:
                continue
            if (light := pack.irradiance(hit)) is not None:
                np.testing.assert_allclose(light, answer["irradiance"], rtol=2e-3, atol=1e-3)
                mode = pack.light_vertices[pack.corners[hit["triangle"]][0]]["mode"]
                ways |= {f"mode {mode}", "back" if hit["back"] else "front", "placed" if hit["instance"] else "merged"}
        self.assertEqual(ways, {"mode 1", "mode 2", "front", "back", "merged", "placed"})

    def test_the_pvs_keeps_the_same_triangles(self):
        """A winding corridor, with an instanced pot in each bay."""
        walls = [box((x, 0, z), (x + 0.3, 3, z + 6)) for x, z in zip(range(4, 40, 4), [0, 2] * 5)]
        write_obj("maze.obj", {"Hall": box((0, 0, 0), (40, 3, 8))[:, ::-1],
                               **{f"Wall{i}": wall for i, wall in enumerate(walls)}})
        write_obj("pot.obj", {"Pot": pot()})
        pots = [{"path": "pot.obj", "position": [x, 0.3, 4]} for x in range(2, 40, 4)]
        pack = self.read({"inputs": ["maze.obj", *pots]}, "--no-light", "--no-lod")
        eyes = [eye for eye, _ in random_rays(40, (0.1, 0.1, 0.1), (39.9, 2.9, 7.9))]
        answers = self.ask("scene.spk", *({"op": "visible", "eye": eye, "cull": "pvs"} for eye in eyes))
        pairs = [(kept, answer["triangles"]) for eye, answer in zip(eyes, answers, strict=True)
                 if (kept := pack.triangles_in_pvs(eye)) is not None]
        self.assertGreater(len(set(pairs)), 4)
        self.assertEqual(*zip(*pairs))

    def test_the_terrain_has_the_same_triangles_and_light(self):
        write_png("hills.png", np.random.default_rng(3).integers(0, 65536, (7, 19), np.uint16))
        terrain = {"heightmap": "hills.png", "size": [36, 15], "height": [-1, 2], "position": [5, 1, -3]}
        pack = self.read({"terrain": terrain, "light": QUICK_LIGHT}, "--no-vis")
        triangles = pack.terrain_triangles()
        self.assertSameTriangles(triangles, self.export("scene.spk"))
        points = np.array([0.5, 0.3, 0.2]) @ triangles[::7]
        answers = self.ask("scene.spk", *({"op": "light", "origin": point + (0, 9, 0), "direction": [0, -1, 0]}
                                          for point in points))
        np.testing.assert_allclose([pack.terrain_irradiance(point) for point in points],
                                   [answer["irradiance"] for answer in answers], rtol=2e-3)

    def test_an_index_names_its_tiles_and_bounds_them(self):
        huts = {f"Hut{x}": box((x + 1, 0, 1), (x + 4, 2, 4)) + FAR for x in range(0, 50, 10)}
        index = self.read({"inputs": [write_obj("huts.obj", huts)], "world": {"tile": 10}}, "--no-light", "--no-vis")
        self.assertEqual(index.tile_grid["side"], [10])
        found = []
        for number, tile in enumerate(index.tiles):
            data = Path(f"scene.spk.tiles/{tile['name'].tobytes().hex()}.spk").read_bytes()
            self.assertEqual((len(data), int.from_bytes(data[12:16], "little")), (tile["size"], tile["checksum"]))
            self.assertTrue((index.tiles["level"][number + 1:tile["end"]] < tile["level"]).all())
            if tile["kind"] == 0:
                pack = Pack(data)
                triangles = pack.triangles(lambda instance, chunk, pack=pack: pack.level(instance, chunk, 0))
                self.assertClose(pack.origin, tile["origin"])
                self.assertClose([triangles.min((0, 1)), triangles.max((0, 1))], tile["bounds"], 1e-3)
                found.append(triangles + pack.origin - FAR)
        self.assertSameTriangles(np.concatenate(found), np.concatenate(list(huts.values())) - FAR)

    def test_thin_tiles_are_assembled_from_the_library(self):
        boulders = [{"path": str(ROOT / "tests/golden/scenes/boulder.obj"), "position": [x, 0, 5]} for x in (5, 15)]
        huts = write_obj("huts.obj", {"Hut": box((11, 0, 1), (12, 2, 2))})
        index = self.read({"inputs": [huts, *boulders], "world": {"tile": 10}}, "--no-light", "--no-vis")
        files = [Path(f"scene.spk.tiles/{tile['name'].tobytes().hex()}.spk").read_bytes() for tile in index.tiles]
        self.assertEqual([len(data) for data in files], index.tile_file_sizes.tolist())
        found = []
        for tile, data in zip(index.tiles, files):
            if tile["kind"] == 0:
                self.assertLess(len(data), tile["size"])
                whole = second_reader.assemble(data, Pack(files[0]))
                self.assertEqual((len(whole), int.from_bytes(whole[12:16], "little")), (tile["size"], tile["checksum"]))
                pack = Pack(whole)
                found.append(pack.triangles(lambda instance, chunk, pack=pack: pack.level(instance, chunk, 0)) + pack.origin)
        self.assertSameTriangles(np.concatenate(found), self.export("scene.spk"))

"""Downloads (.spkz), as the programs make and take them."""

import lzma
import shutil
import struct
from pathlib import Path

import manual
import numpy as np
import spkz_reader
from support import GEOMETRY_ONLY, ROOT, ProgramTest, box, write_obj, write_png

GOLDEN = ROOT / "tests/golden"


class Download(ProgramTest):
    def send(self, pack, *flags, out="sent.spkz"):
        self.call("scenedump", pack, "--export", out, *flags)
        return Path(out).read_bytes()

    def receive(self, data, *flags):
        Path("got.spkz").write_bytes(data)
        self.call("scenedump", "got.spkz", "--export", "got.spk", *flags)
        return Path("got.spk").read_bytes()

    def refusal(self, data, *flags):
        Path("bad.spkz").write_bytes(data)
        said = self.call("scenedump", "bad.spkz", "--export", "bad.spk", *flags, status=1).stderr
        self.assertFalse(Path("bad.spk").exists())
        return said

    def test_the_golden_downloads_unpack_to_their_packs_in_both_readers(self):
        blocks = []
        for path in sorted(GOLDEN.glob("*.spkz")):
            data = path.read_bytes()
            pack = self.receive(data)
            if path.stem != "cloth":  # which has only the checksum in its header
                self.assertEqual(pack, path.with_suffix(".spk").read_bytes())
            *previews, (_, whole) = spkz_reader.read(data)
            self.assertEqual(whole, pack)
            for size, preview in previews:
                self.assertEqual(self.receive(data[:size], "--partial"), preview)
            blocks += spkz_reader.blocks_of(data)
        self.assertEqual({block.type for block in blocks}, set(range(spkz_reader.MIPS + 1)) - {spkz_reader.FILLER})
        self.assertEqual({block.filter for block in blocks}, set(range(spkz_reader.TAPS + 1)))

    def test_every_kind_of_section_comes_back_and_every_preview_is_sound(self):
        for pack in sorted(GOLDEN.glob("*.spk")):
            with self.subTest(pack=pack.name):
                data = self.send(pack, "--force", out="got.spkz")  # so that an index's tiles are there to be received
                self.assertEqual(self.receive(data), pack.read_bytes())
                for tile in GOLDEN.glob(f"{pack.name}.tiles/*"):
                    self.assertEqual(Path("got.spk.tiles", tile.name).read_bytes(), tile.read_bytes())
                for block in spkz_reader.blocks_of(data):
                    if block.type == spkz_reader.PREVIEW:
                        self.receive(data[:block.end], "--partial")

    def test_a_scene_arrives_from_coarse_to_fine(self):
        ball = manual.pot(100) * 4
        ball *= 1 + 0.05 * np.sin(7 * ball[..., :1]) * np.sin(5 * ball[..., 1:2])
        write_png("noise.png", np.random.default_rng(1).integers(100, 130, (300, 500, 3), np.uint8))
        write_obj("scene.obj", {"Ball": (ball, "Clay"), "Pane": (box((1.2, -1, -1), (1.3, 1, 1)), "Glass")},
                  {"Clay": "Kd 1 1 1\nmap_Kd noise.png", "Glass": "Kd 0.1 0.2 1\nd 0.5"})
        pack = self.compile({"inputs": ["scene.obj"], **manual.QUICK}, "--preset", "draft", "--no-vis")
        data = self.send(pack, "-j", 1)
        self.assertEqual(self.send(pack, "-j", 3), data)
        self.assertLess(len(data), 0.8 * len(lzma.compress(Path(pack).read_bytes())))

        sizes = [block.end for block in spkz_reader.blocks_of(data) if block.type == spkz_reader.PREVIEW]
        self.assertLess(sizes[0], len(data) / 4)
        self.assertIn("no coarse pack yet", self.refusal(data[:sizes[0] - 1], "--partial"))
        view = {"eye": [3, 1, 2], "target": [0, 0, 0], "size": [48, 48], "lod_error": 0}
        views = dict(view, mode="depth"), dict(view, mode="albedo")
        depth, albedo = (picture.copy() for picture, _ in self.render(pack, *views))
        steps = []
        for size in sizes:
            self.receive(data[:size + 20], "--partial")
            facts = self.facts("got.spk")
            has_light = any(section["name"] == "LIGHT_TEXELS" for section in facts["sections"])
            steps.append((facts["triangles"], has_light, facts["textures"][0]["width"]))
            if size == sizes[0]:
                (early_depth, _), (early_albedo, _) = self.render("got.spk", *views)
                self.assertLess((np.abs(early_depth - depth) > 0.02 * depth)[depth > 0].mean(), 0.03)
                self.assertLess(np.abs(early_albedo - albedo).mean(), 0.01)
        whole = self.facts(pack)
        self.assertEqual(steps, sorted(set(steps)))
        self.assertLess(steps[0][0], whole["triangles"] / 3)
        self.assertEqual([steps[0][1], steps[0][2] < 100], [False, True])
        self.assertEqual(steps[-1], (whole["triangles"], True, whole["textures"][0]["width"]))
        self.assertEqual(self.receive(data, "--partial"), Path(pack).read_bytes())

    def test_every_program_takes_a_download_as_it_takes_a_pack(self):
        pack, download = GOLDEN / "rooms.spk", GOLDEN / "rooms.spkz"
        self.assertEqual(self.facts(download), self.facts(pack))
        self.call("scenedump", "--diff", pack, download)
        ray = {"op": "ray", "origin": [1, 1, 1], "direction": [0, -1, 0]}
        self.assertEqual(self.ask(download, ray), self.ask(pack, ray))
        pictures = [self.render(one, {"size": [32, 18]})[0][0].tobytes() for one in (pack, download)]
        self.assertEqual(*pictures)
        for program, *flags in ("lodgen",), ("pvsgen", "--set", "vis.smallest_hole=1"):
            self.call(program, pack, "-o", "a.spk", *flags)
            self.call(program, download, "-o", "b.spk", *flags)
            self.assertEqual(Path("a.spk").read_bytes(), Path("b.spk").read_bytes())

    def test_each_sort_of_bad_file_has_its_own_message(self):
        data = (GOLDEN / "rooms.spkz").read_bytes()
        for size in 10, 64, len(data) // 2, len(data) - 1:
            self.assertRegex(self.refusal(data[:size]), r"bad.spkz: error\[cut-download\].*--partial")
        flipped = data[:-100] + bytes([data[-100] ^ 1]) + data[-99:]
        for flags in (), ("--partial",):
            self.assertIn("the download is damaged", self.refusal(flipped, *flags))
        self.assertIn("copied as text", self.refusal(data.replace(b"\r\n", b"\n")))
        self.assertIn("newer-pack", self.refusal(data[:8] + b"\2" + data[9:]))

    def test_an_absurd_size_is_refused_whatever_the_checksum_says(self):
        data = (GOLDEN / "rooms.spkz").read_bytes()

        def claiming(file_size, size):
            checked = struct.pack("<3Q", file_size, size, size) + data[40:64]
            return data[:12] + struct.pack("<I", spkz_reader.xxh32(checked)) + checked + data[64:]

        for size in 1 << 30, 1 << 40, (1 << 64) - 1:
            self.assertIn("claims a size", self.refusal(claiming(len(data), size), "--partial"))
        self.assertIn("cut-download", self.refusal(claiming(1 << 30, 1 << 38)))

    def test_a_download_and_a_pack_never_replace_each_other(self):
        shutil.copy(GOLDEN / "rooms.spkz", "a.spkz")
        shutil.copy(GOLDEN / "rooms.spkz", "misnamed.spk")
        self.assertIn("not-a-download", self.call("lodgen", "a.spkz", "-o", "a.spkz", status=2).stderr)
        for out in "a.spkz", "misnamed.spk":
            self.assertIn("would-replace", self.call("scenedump", "a.spkz", "--export", out, status=2).stderr)
        self.call("scenedump", "a.spkz", "--export", "b.spkz", "--lod", 1, status=2)

    def test_a_tiled_world_goes_with_its_tiles(self):
        write_obj("town.obj", {f"Hut{i}": box((40 * i + 1, 0, 1), (40 * i + 5, 3, 5)) for i in range(3)})
        pack = self.compile("town.obj", *GEOMETRY_ONLY, "--set", "world.tile=32")
        self.send(pack, out="site/town.spkz")
        ray = {"op": "ray", "origin": [83, 9, 3], "direction": [0, -1, 0]}
        self.assertEqual(self.ask("site/town.spkz", ray)[0]["distance"], 6)
        self.call("scenedump", "site/town.spkz", "--export", "back.spk")
        tiles = [{path.name: path.read_bytes() for path in Path(f"{index}.tiles").glob("*.spk")} for index in (pack, "back.spk")]
        self.assertGreater(len(tiles[0]), 2)
        self.assertEqual(*tiles)
        self.assertEqual(Path("back.spk").read_bytes(), Path(pack).read_bytes())

        folder = Path("site/town.spkz.tiles")
        before = set(folder.iterdir())
        theirs = {folder / "notes.spkz", folder / f"{32 * '0'}.spkz"}
        for path in theirs:
            shutil.copy(min(before), path)
        write_obj("town.obj", {f"Hut{i}": box((40 * i + 1, 0, 1), (40 * i + 5, 4, 5)) for i in range(3)})
        self.send(self.compile("town.obj", *GEOMETRY_ONLY, "--set", "world.tile=32"), out="site/town.spkz")
        self.assertEqual({path.stem for path in set(folder.iterdir()) - theirs},
                         {path.stem for path in Path(f"{pack}.tiles").glob("*.spk")})
        self.assertTrue(before - set(folder.iterdir()))
        for path in theirs:
            path.unlink()

        next(Path("site/town.spkz.tiles").iterdir()).unlink()
        said = self.call("scenedump", "site/town.spkz", "--export", "holed.spk", status=1).stderr
        self.assertIn("missing-tile", said)
        self.assertFalse(Path("holed.spk").exists())

"""Each image format gives its pixels as a texture, its radiance as a sky and its heights as terrain."""

import json
import struct

import numpy as np

from gltf_files import Document, ImportTest, png, write
from image_files import dds, exr, tiff, webp
from support import GEOMETRY_ONLY

RNG = np.random.default_rng(1)
COLORS = RNG.integers(0, 256, (18, 20, 4)).astype("u1")
HEIGHTS = RNG.integers(0, 65536, (18, 20)).astype("u2")


def rgb(pixels):
    return dict(zip("RGB", pixels.transpose(2, 0, 1)))


class Textures(ImportTest):
    def painted(self, image):
        doc = Document()
        return doc.paint(alphaMode="BLEND", pbrMetallicRoughness={"baseColorTexture": doc.texture(write("image", image))}).save()

    def assertPixels(self, image, wanted, within=0):
        got = self.stored_material(self.build(self.painted(image)))["baseColorTexture"]
        wanted = np.broadcast_to(wanted, (*got.shape[:2], np.shape(wanted)[-1]))
        visible = got[..., 3] > 0  # the colour of the rest is bled from their neighbours
        self.assertClose(got[..., :wanted.shape[2]][visible], wanted[visible], within)
        self.assertClose(got[..., 3], wanted[..., 3] if wanted.shape[2] == 4 else 255, within)

    def test_webp(self):
        self.assertPixels(webp((200, 60, 30, 128)), (200, 60, 30, 128))

    def test_tiff_in_every_layout(self):
        for layout in {}, {"tile": 16}, {"planar": True}, {"order": ">", "tile": 16, "planar": True}:
            with self.subTest(layout):
                self.assertPixels(tiff(COLORS * np.uint16(257), more={338: [2]}, **layout), COLORS)
        self.assertPixels(tiff(COLORS[::-1, ::-1, :3], more={274: [3]}), COLORS[..., :3])
        self.assertPixels(tiff(255 - COLORS[..., 0], more={262: [0]}), COLORS[..., [0, 0, 0]])

    def test_tiff_with_a_palette_or_premultiplied_alpha(self):
        palette = RNG.integers(0, 256, (3, 256))
        self.assertPixels(tiff(COLORS[..., 0], more={262: [3], 320: list(palette.ravel() * 257)}), palette.T[COLORS[..., 0]])
        self.assertPixels(tiff(np.full((4, 4, 4), (40, 20, 10, 51), "u1"), more={338: [1]}), (200, 100, 50, 51))

    def test_floats_are_linear_as_colour_and_plain_as_data(self):
        image = exr(rgb(np.full((4, 4, 3), (0.214, 0, 7), "f2")))
        self.assertPixels(image, (127, 0, 255), 1)
        doc = Document()
        material = self.stored_material(self.build(doc.paint(occlusionTexture=doc.texture(image)).save()))
        self.assertEqual(material["occlusionTexture"][0, 0, 0], 55)

    def test_dds_blocks(self):
        # Each block's four columns choose its first four values.
        def colors(first, second):
            return struct.pack("<2H", first, second) + b"\xe4" * 4

        def channel(first, second):
            return bytes([first, second]) + (0o3210321032103210).to_bytes(6, "little")
        ramp, alphas = [(255, 0, 0), (0, 0, 255), (170, 0, 85), (85, 0, 170)], [210, 70, 190, 170]
        self.assertPixels(dds(colors(0xF800, 0x1F), b"DXT1"), ramp)
        self.assertPixels(dds(colors(0x1F, 0xF800), 72), [(0, 0, 255, 255), (255, 0, 0, 255), (127, 0, 127, 255), (0, 0, 0, 0)])
        self.assertPixels(dds(b"\x21\xf3" * 4 + colors(0xF800, 0x1F), b"DXT3"), np.c_[ramp, [17, 34, 51, 255]])
        self.assertPixels(dds(channel(210, 70) + colors(0xF800, 0x1F), b"DXT5", (3, 2)), np.c_[ramp, alphas][:3])
        self.assertPixels(dds(channel(210, 70), b"ATI1"), np.c_[alphas, alphas, alphas])
        self.assertPixels(dds(channel(210 - 128, 70 + 128), b"BC4S"), np.c_[alphas, alphas, alphas])
        self.assertPixels(dds(channel(204, 204) + channel(128, 128), 83), (204, 128, 230), 1)

    def test_dds_without_compression(self):
        self.assertPixels(dds(COLORS.tobytes(), 28, (20, 18)), COLORS)
        self.assertPixels(dds(COLORS[..., 2::-1].tobytes(), (24, 0xFF0000, 0xFF00, 0xFF, 0), (20, 18)), COLORS[..., :3])

    def test_what_cannot_be_decoded_is_named_with_its_cause(self):
        causes = {"BC7": dds(bytes(16), 98), "cube map": dds(bytes(48), b"DXT1", caps2=0xFE00),
                  "on its side": tiff(COLORS, more={274: [6]}), "LFS": b"version https://git-lfs.github.com/spec/v1\n",
                  "compression": exr(rgb(np.zeros((4, 4, 3), "f2")), compression=8), "cut short": dds(bytes(7), b"DXT1"),
                  "damaged": tiff(COLORS)[:400]}
        for cause, image in causes.items():
            self.assertRegex(self.messages(self.painted(image)), rf"warning\[unreadable-texture\].*'image'.*{cause}")


class Skies(ImportTest):
    def test_float_formats_keep_their_range_and_their_way_up(self):
        sky = np.zeros((16, 32, 3), "f4")
        sky[:8] = 1000, 50, 0.25
        sky[8:] = -1, np.nan, 0
        rgba = np.dstack([sky, np.ones((16, 32), "f4")])
        images = [exr(rgb(sky)), exr(rgb(sky.astype("f2")), bottom_first=True), exr(rgb(sky), tile=12), tiff(sky),
                  exr({f"Layer.{name}": values for name, values in rgb(sky).items()}), dds(rgba.tobytes(), 2, (32, 16))]
        model = Document().paint().save()
        for image in images:
            scene = {"inputs": [model], "light": {"sky": write("sky", image), "sky_intensity": 1}}
            views = [{"eye": [9, 0, 0], "target": [9, up, 0], "up": [1, 0, 0], "size": [2, 2], "fov": 10} for up in (1, -1)]
            (above, _), (below, _) = self.render(self.compile(scene, *GEOMETRY_ONLY), *views)
            self.assertClose([above[0, 0], below[0, 0]], [[1000, 50, 0.25], [0, 0, 0]], 2)


class Heightmaps(ImportTest):
    def scene(self, image, name="land", height=(0, 65535)):
        return write("land.json", json.dumps({"terrain": {"heightmap": write(name, image), "size": [19, 17], "height": height}}))

    def assertHeights(self, image, wanted, within=0.02, **more):
        rays = [{"op": "ray", "origin": [x, 70000, z], "direction": [0, -1, 0]} for z, x in np.ndindex(18, 20)]
        hits = self.ask(self.compile(self.scene(image, **more), *GEOMETRY_ONLY), *rays)
        self.assertClose([70000 - hit["distance"] for hit in hits], np.ravel(wanted), within)

    def assertBad(self, scene, pattern):
        self.assertRegex(self.messages(scene, status=1), rf"land[.\w]*: error\[bad-heightmap\].*{pattern}")

    def test_all_16_bits_arrive(self):
        shares = (HEIGHTS / 65535).astype("f4")
        for image in tiff(HEIGHTS, order=">"), tiff(shares, tile=16), exr({"Y": shares}), dds(HEIGHTS.tobytes(), 56, (20, 18)):
            self.assertHeights(image, HEIGHTS)

    def test_signed_and_large_samples_are_metres(self):
        metres = (HEIGHTS // 64).astype("i2") - 200
        for image in tiff(metres), tiff(metres.astype("f8")):
            self.assertHeights(image, metres, height=[-500, 1000])
        self.assertBad(self.scene(tiff(metres), height=[0, 100]), rf"\[{metres.min()}, {metres.max()}\]")
        self.assertBad(self.scene(tiff(np.full((4, 4), np.nan, "f4"))), "NaN")

    def test_grey_or_red_is_read_and_other_colours_are_refused(self):
        grey = COLORS[..., :1]
        for channels in (1, 1, 1), (1, 0, 0):
            self.assertHeights(png(grey * channels), grey * 257.0)
        self.assertBad(self.scene(png(COLORS)), "colour")

    def test_a_file_that_is_refused_unread_is_still_an_input(self):
        scene = write("land.json", json.dumps({"terrain": {"heightmap": write("a.pgm", b"P5 60000 60000 255\n\0"),
                                                           "size": [19, 17], "height": [0, 1]}}))
        self.messages(scene, "--report", "report.json", status=1)
        with open("report.json") as report:
            self.assertIn("a.pgm", json.load(report)["assets"][0]["files"])

    def test_an_oversize_file_is_refused_unread(self):
        for name, start in ("land.r16", b""), ("land.pgm", b"P5 200000 200000 65535\n"):
            scene = self.scene(start, name)
            with open(name, "r+b") as file:
                file.truncate(2 * 200000 ** 2)
            self.assertBad(scene, "200000 x 200000")

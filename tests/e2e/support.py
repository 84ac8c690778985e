"""What the end-to-end tests share. Each test runs in an empty folder of its own.

Triangles are numpy arrays shaped (triangle, corner, axis).
"""

import contextlib
import json
import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = (ROOT / os.environ.get("SCENEPACK_BUILD", "build")).resolve()
SANITIZED = bool(os.environ.get("SCENEPACK_SANITIZE"))
GEOMETRY_ONLY = ("--no-light", "--no-vis", "--no-lod")


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))

    def call(self, program, *arguments, status=0, stdin=None, **options):
        """Runs one of our programs and asserts its exit status, unless that is None."""
        done = subprocess.run([BUILD / "bin" / program, *map(str, arguments)], input=stdin, text=True,
                              errors="replace", capture_output=True, timeout=300, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def compile(self, source, *flags, out="scene.spk"):
        """Compiles a model, a scene file, or a scene given as a dict. Returns the pack's path."""
        if isinstance(source, dict):
            Path("scene.json").write_text(json.dumps(source, default=str))
            source = "scene.json"
        self.call("scenec", source, "-o", out, *flags)
        return out

    def facts(self, pack):
        return json.loads(self.call("scenedump", pack, "--json").stdout)

    def ask(self, pack, *questions):
        answers = self.call("scenedump", pack, "--query", stdin=json_lines(questions)).stdout
        return [json.loads(line) for line in answers.splitlines()]

    def export(self, pack, *flags):
        self.call("scenedump", pack, "--export", "export.obj", *flags)
        return read_obj("export.obj")

    def render(self, pack, *views):
        """For each view, its linear picture (top row first) and the viewer's line about it."""
        views = [dict(view, screenshot=f"view{i}.pfm") for i, view in enumerate(views)]
        Path("views.jsonl").write_text(json_lines(views))
        lines = self.call("sceneview", pack, "--views", "views.jsonl").stdout.splitlines()
        return [(read_pfm(view["screenshot"]), json.loads(line))
                for view, line in zip(views, lines, strict=True)]

    def assertClose(self, got, wanted, within=1e-4):
        np.testing.assert_allclose(got, wanted, rtol=0, atol=within)


def json_lines(rows):
    return "".join(json.dumps(row, default=np.ndarray.tolist) + "\n" for row in rows)


def quad(*corners):
    """Faces the side from which its four corners run counter-clockwise."""
    return np.array(corners, dtype=float)[[[0, 1, 2], [0, 2, 3]]]


def box(low, high):
    """Faces outward; `box(...)[:, ::-1]` is a room."""
    ends, faces = np.array([low, high], dtype=float), []
    for axis in range(3):
        ring = [np.roll((0, u, v), axis) for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
        for picks in (ring[::-1], ring + np.roll((1, 0, 0), axis)):
            faces.append(quad(*(ends[pick, range(3)] for pick in picks)))
    return np.concatenate(faces)


def volume(triangles):
    """Positive for a closed surface that faces outward."""
    return np.linalg.det(triangles - triangles.mean(axis=(0, 1))).sum() / 6


def write_obj(path, objects, materials=None):
    """objects: {name: triangles or (triangles, material)}; materials: {name: lines of MTL}."""
    path, lines = Path(path), []
    path.parent.mkdir(parents=True, exist_ok=True)
    if materials:
        library = path.with_suffix(".mtl")
        library.write_text("".join(f"newmtl {name}\n{body}\n" for name, body in materials.items()))
        lines.append(f"mtllib {library.name}")
    for name, shape in objects.items():
        lines.append(f"o {name}")
        if isinstance(shape, tuple):
            lines.append(f"usemtl {shape[1]}")
            shape = shape[0]
        for triangle in shape:
            lines += ["v %.12g %.12g %.12g" % tuple(corner) for corner in triangle] + ["f -3 -2 -1"]
    path.write_text("\n".join(lines) + "\n")
    return path


def read_obj(path):
    rows = [line.split() for line in Path(path).read_text().splitlines() if line[:2] in ("v ", "f ")]
    points = np.array([row[1:4] for row in rows if row[0] == "v"], dtype=float).reshape(-1, 3)
    faces = [[int(word.partition("/")[0]) - 1 for word in row[1:]] for row in rows if row[0] == "f"]
    return points[np.array(faces, dtype=int).reshape(-1, 3)]


def write_png(path, pixels):
    """pixels: (row, column) of grey or (row, column, 3 or 4), as uint8 or uint16."""
    pixels = np.atleast_3d(pixels)
    height, width, channels = pixels.shape
    header = struct.pack(">2I5B", width, height, 8 * pixels.itemsize, {1: 0, 3: 2, 4: 6}[channels], 0, 0, 0)
    rows = b"".join(b"\0" + row.tobytes() for row in pixels.astype(pixels.dtype.newbyteorder(">")))
    with open(path, "wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        for kind, body in (b"IHDR", header), (b"IDAT", zlib.compress(rows)), (b"IEND", b""):
            file.write(struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body)))


def read_pfm(path):
    kind, size, _, body = Path(path).read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(body, "<f4").reshape(height, width, 3 if kind == b"PF" else 1)[::-1]

"""Just enough modelling to make the sample scenes: shapes, noise, images and a glTF writer.

A shape is an array of triangles, indexed by triangle, corner and axis.
"""

import json
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def sheet(points: Floats) -> Floats:
    """The surface through a grid of points. Seen from its front, rows go up and columns right."""
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def block(low: ArrayLike, high: ArrayLike) -> Floats:
    face = sheet(np.array([[(0, 0, 1), (1, 0, 1)], [(0, 1, 1), (1, 1, 1)]], dtype=float))
    fronts = np.concatenate([np.roll(face, turn, axis=2) for turn in range(3)])
    unit = np.concatenate([fronts, 1 - fronts[:, ::-1]])
    return np.where(unit > 0, high, low).astype(float)


def lathe(profile: Sequence[tuple[float, float]], sides: int = 32) -> Floats:
    """Turns (radius, height) pairs, from the bottom up, about Y."""
    angles = np.arange(sides + 1) % sides * 2 * np.pi / sides
    return sheet(np.array([[(r * np.sin(a), y, r * np.cos(a)) for a in angles] for r, y in profile]))


def ball(radius: float, rings: int = 24) -> Floats:
    angles = np.linspace(0, np.pi, rings + 1)
    return lathe([(radius * round(np.sin(a), 9), radius * (1 - np.cos(a))) for a in angles], 2 * rings)


def normals(shape: Floats, smooth_angle: float = 40) -> Floats:
    """For each corner, the mean of the faces at its position that turn less than that many degrees from its own."""
    faces = np.cross(shape[:, 1] - shape[:, 0], shape[:, 2] - shape[:, 0]).repeat(3, axis=0)
    faces /= np.linalg.norm(faces, axis=1, keepdims=True).clip(1e-30)
    _, positions = np.unique(shape.reshape(-1, 3).round(6) + 0.0, axis=0, return_inverse=True)
    sums = np.zeros_like(faces)
    for position in range(positions.max() + 1):
        corners = np.flatnonzero(positions == position)
        sums[corners] = (faces[corners] @ faces[corners].T > np.cos(np.radians(smooth_angle))) @ faces[corners]
    sums[~sums.any(axis=1)] = (0, 1, 0)  # a triangle with no area
    unit: Floats = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return unit.reshape(shape.shape)


def noise(size: int, roughness: float, seed: int, stretch: float = 1) -> Floats:
    """A square of fractal values from 0 to 1 that tiles. `stretch` draws it out along its rows."""
    waves = np.fft.fftfreq(size, 1) * size
    frequency = np.hypot(waves[None] * stretch, waves[:, None]) + 1
    white = np.random.default_rng(seed).normal(size=(size, size))
    values = np.fft.ifft2(np.fft.fft2(white) * frequency ** (roughness - 3)).real
    return (values - values.min()) / np.ptp(values)


def write_png(path: Path, pixels: Floats) -> None:
    """`pixels` are sRGB, with or without alpha, from 0 to 1."""
    height, width, channels = pixels.shape
    rows = np.pad((pixels.clip(0, 1) * 255).round().astype("u1").reshape(height, -1), ((0, 0), (1, 0)))
    chunks = [b"IHDR" + struct.pack(">2I5B", width, height, 8, 2 if channels == 3 else 6, 0, 0, 0),
              b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"]
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(
        len(chunk[4:]).to_bytes(4, "big") + chunk + zlib.crc32(chunk).to_bytes(4, "big") for chunk in chunks))


def write_sky(path: Path, zenith: ArrayLike, horizon: ArrayLike, cloud: ArrayLike) -> None:
    """A Radiance panorama: a gradient under a flat layer of clouds. Colours are in nits."""
    height = 512
    rise, turn = np.meshgrid(np.linspace(1.57, -1.57, height), np.linspace(0, 2 * np.pi, 2 * height), indexing="ij")
    up = np.sin(rise).clip(0)[..., None]
    clear = np.add(zenith, np.subtract(horizon, zenith) * (1 - up) ** 4)
    reach = 150 * np.cos(rise) / (up[..., 0] + 0.15)
    density = noise(1024, 1.3, 5)[(reach * np.sin(turn)).astype(int) % 1024, (reach * np.cos(turn)).astype(int) % 1024]
    cover = ((density[..., None] - 0.52) * 5).clip(0, 1) * (6 * up).clip(0, 1)
    radiance = clear + np.subtract(cloud, clear) * cover
    exponent = np.frexp(radiance.max(axis=2, keepdims=True))[1]
    texels = np.dstack([np.ldexp(radiance, 8 - exponent), exponent + 128]).astype("u1")
    path.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % (height, 2 * height) + texels.tobytes())


class Model:
    """A glTF file in the making."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.binary = bytearray()
        self.document: dict[str, Any] = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}
        self.tiles: dict[int, float] = {}

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def material(self, name: str, color: Sequence[float] = (1, 1, 1), image: Floats | None = None,
                 tile: float = 1, emission: float = 0, roughness: float = 1, metallic: float = 0,
                 **more: Any) -> int:
        """`image` repeats every `tile` metres, `emission` is in nits, and `more` are glTF's own keys."""
        surface: dict[str, Any] = {"baseColorFactor": [*color, 1][:4], "metallicFactor": metallic,
                                   "roughnessFactor": roughness}
        if emission:
            more.update(emissiveFactor=color,
                        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": emission}})
        if image is not None:
            write_png(self.path.with_name(f"{name}.png"), image)
            source = self.add("images", {"uri": f"{name}.png"})
            surface["baseColorTexture"] = {"index": self.add("textures", {"source": source})}
        index = self.add("materials", {"name": name, "pbrMetallicRoughness": surface, **more})
        if image is not None:
            self.tiles[index] = tile
        return index

    def accessor(self, rows: Floats) -> int:
        values = rows.reshape(-1, rows.shape[-1]).astype("<f4")
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": values.nbytes})
        self.binary += values.tobytes()
        return self.add("accessors", {"bufferView": view, "componentType": 5126, "count": len(values),
                                      "type": f"VEC{values.shape[1]}", "min": values.min(axis=0).tolist(),
                                      "max": values.max(axis=0).tolist()})

    def mesh(self, *parts: tuple[Floats, int]) -> int:
        """Each part is a shape and its material. An image is projected along each face's main axis."""
        primitives = []
        for shape, material in parts:
            attributes = {"POSITION": self.accessor(shape), "NORMAL": self.accessor(normals(shape))}
            if material in self.tiles:
                facing = np.abs(np.cross(shape[:, 1] - shape[:, 0], shape[:, 2] - shape[:, 0])).argmax(axis=1)
                flat = np.take_along_axis(shape, np.array([(2, 1), (0, 2), (0, 1)])[facing][:, None], axis=2)
                attributes["TEXCOORD_0"] = self.accessor((flat / self.tiles[material] + (0.5, 0)) * (1, -1))
            primitives.append({"attributes": attributes, "material": material})
        return self.add("meshes", {"primitives": primitives})

    def place(self, name: str, mesh: int | None, position: ArrayLike = (0, 0, 0), turn: float = 0,
              scale: float = 1, **more: Any) -> None:
        """`turn` is in degrees about Y."""
        half = np.radians(turn) / 2
        node = {"name": name, "translation": np.asarray(position, dtype=float).tolist(),
                "rotation": [0, np.sin(half), 0, np.cos(half)], "scale": [scale] * 3, **more}
        self.document["scenes"][0]["nodes"].append(self.add("nodes", node if mesh is None else node | {"mesh": mesh}))

    def camera(self, name: str, position: ArrayLike, turn: float, fov: float) -> None:
        lens = {"type": "perspective", "perspective": {"yfov": np.radians(fov), "znear": 0.05}}
        self.place(name, None, position, turn, camera=self.add("cameras", lens))

    def lamp(self, name: str, mesh: int | None, position: ArrayLike, candela: float, color: Sequence[float]) -> None:
        """A point light at the origin of `mesh`."""
        lights = self.document.setdefault("extensions", {"KHR_lights_punctual": {"lights": []}})["KHR_lights_punctual"]["lights"]
        lights.append({"type": "point", "intensity": candela, "color": color})
        self.place(name, mesh, position, extensions={"KHR_lights_punctual": {"light": len(lights) - 1}})

    def save(self) -> None:
        self.path.with_suffix(".bin").write_bytes(self.binary)
        self.document["buffers"] = [{"uri": self.path.stem + ".bin", "byteLength": len(self.binary)}]
        self.path.write_text(json.dumps(self.document))

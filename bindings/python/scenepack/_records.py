"""What a pack hands out."""

import enum
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np
from numpy.typing import NDArray

NONE = 0xFFFFFFFF
"""The index of nothing, in arrays of indices."""


class Trait(enum.IntFlag):
    """What a triangle is for, as in SP_TRAIT_*."""

    DRAW = 1
    COLLIDE = 2
    SHADOW = 4
    OCCLUDE = 8
    SKY = 16
    TWO_SIDED = 32
    CUT_OUT = 64
    BLENDED = 128
    LIGHTMAP = 256
    SIMPLIFY = 512
    CONVEX = 1024
    TRIGGER = 2048
    SHADOWLESS = 8192
    NO_REFLECTIONS = 16384
    NOT_REFLECTED = 32768


@dataclass(frozen=True, eq=False)
class Geometry:
    """Read-only views of level 0, in each mesh's own space. A stream that no material needs is None."""

    indices: NDArray[np.uint32]  # (triangles, 3), counter-clockwise from the front
    positions: NDArray[np.float32]  # (vertices, 3)
    normals: NDArray[np.int16]  # (vertices, 4), in 32767ths
    tangents: Optional[NDArray[np.int16]]  # (vertices, 4), in 32767ths; w is the bitangent's sign
    uvs: tuple[Optional[NDArray[np.float32]], Optional[NDArray[np.float32]]]  # (vertices, 2)
    colors: Optional[NDArray[np.uint16]]  # (vertices, 4), linear, in 65535ths
    light: Optional[NDArray[np.void]]  # (vertices,), with the fields of sp_light_vertex


@dataclass(frozen=True, eq=False)
class Instance:
    """A placed mesh. The first is all the merged static geometry."""

    transform: NDArray[np.float64]  # (3, 4), from Geometry.positions to the artist's coordinates
    triangles: slice  # of Geometry.indices
    node: Optional[int]
    lod_level: int  # above 0, an artist's coarse level, which no ray meets


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    parent: Optional[int]
    world: NDArray[np.float64]  # (3, 4), to the artist's coordinates
    properties: dict[str, Any]


@dataclass(frozen=True)
class Material:
    name: str
    color: tuple[float, ...]  # linear RGBA
    emission: tuple[float, ...]  # RGB, in nits
    metallic: float
    roughness: float


@dataclass(frozen=True, eq=False)
class Lightmap:
    texels: NDArray[np.uint32]  # a read-only view: (pages, rows, columns) of RGB9E5
    scales: tuple[float, ...]  # for each page, the lux of a texel value of 1

    def irradiance(self, page: int) -> NDArray[np.float32]:
        """Decodes a page to (rows, columns, 3), in lux."""
        texels = self.texels[page][..., None]
        mantissas = (texels >> np.array([0, 9, 18], np.uint32)) & 511
        return np.ldexp(mantissas.astype(np.float32), (texels >> 27).astype(np.int32) - 24) * np.float32(self.scales[page])


@dataclass(frozen=True, eq=False)
class Hits:
    """Arrays with the shape of the rays. A miss has an infinite distance, NONE for indices, and NaN for vectors."""

    hit: NDArray[np.bool_]
    distance: NDArray[np.float32]  # metres
    position: NDArray[np.float64]  # in the artist's coordinates
    normal: NDArray[np.float32]  # of the triangle's front
    back: NDArray[np.bool_]  # whether it was met from behind
    weights: NDArray[np.float32]  # of its three corners
    triangle: NDArray[np.uint32]  # in Geometry.indices, unless it is the terrain's
    instance: NDArray[np.uint32]  # beyond Pack.instances for the terrain
    node: NDArray[np.uint32]
    material: NDArray[np.uint32]

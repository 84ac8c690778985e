"""What the benchmarks that run inside Blender share."""

import bpy
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Point = tuple[float, float, float]


def faces_of_box(low: Point, high: Point) -> list[Floats]:
    """Six outward quads, in the order -X +X -Y +Y -Z +Z."""
    ends, faces = np.array([low, high], dtype=float), []
    for axis in range(3):
        ring = [np.roll((0, u, v), axis) for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
        for picks in ring[::-1], ring + np.roll((1, 0, 0), axis):
            faces.append(np.array([ends[pick, range(3)] for pick in picks]))
    return faces


def pixels_of(image: bpy.types.Image) -> Floats:
    return np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)


def report(label: str, value: str) -> None:
    print(f"| {label:<52}{value}")

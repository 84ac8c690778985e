"""Makes the outdoor sample: a heightmap and its colours, a camp with a fire, and a wood of billboards.

usage: valley.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from modelling import Floats, Model, ball, block, lathe, noise, sheet, write_png, write_sky

SAMPLES, SIDE, TOP = 512, 1022, 260  # as valley.json says: 2 m a cell, and the highest height
CAMP = SIDE / 2


def make_heights() -> Floats:
    """A bowl of ridged hills, levelled around the camp."""
    distance = np.hypot(*(np.indices((SAMPLES, SAMPLES)) * 2 - CAMP))
    ridges = 1 - np.abs(2 * noise(SAMPLES, 0.7, 11) - 1)
    rim = 1 - np.exp(-(distance / 380) ** 3)
    rolling = (noise(SAMPLES, 0.8, 12) - 0.5) * 30 * (1 - np.exp(-(distance / 45) ** 4))
    return (20 + rolling + 215 * rim * ridges ** 2).clip(0, TOP)


def paint_ground(heights: Floats) -> Floats:
    slope = np.hypot(*np.gradient(heights, 2)).repeat(4, 0).repeat(4, 1)[..., None]
    altitude = heights.repeat(4, 0).repeat(4, 1)[..., None]
    mottle = noise(4 * SAMPLES, 2.1, 13)[..., None]
    color = (0.27, 0.38, 0.15) + mottle * (0.24, 0.16, 0.1)
    color += ((0.4, 0.38, 0.35) + 0.2 * mottle - color) * ((slope + mottle - 1.15) * 4).clip(0, 1)
    return color + (0.93 - color) * ((altitude + 90 * mottle - 30 * slope - 190) / 12).clip(0, 1)


def spruce() -> Floats:
    down, across = np.indices((256, 256)) / 256
    needles = noise(256, 2.6, 14)
    width = 0.24 * down * (0.6 + 0.4 * (down * 9 % 1)) * (0.55 + needles) * (down < 0.9)
    crown, trunk = np.abs(across - 0.5) < width, (np.abs(across - 0.5) < 0.012) & (down > 0.5)
    green = (0.6 + 0.7 * needles)[..., None] * (0.17, 0.31, 0.18)
    return np.dstack([np.where(crown[..., None], green, (0.27, 0.2, 0.14)), crown | trunk])


def plant_wood(model: Model, heights: Floats) -> None:
    card = sheet(np.array([[(-6, 0, 0), (6, 0, 0)], [(-6, 12, 0), (6, 12, 0)]], dtype=float))
    tree = model.mesh((card, model.material("Spruce", image=spruce(), tile=12, alphaMode="MASK")))
    random, woods = np.random.default_rng(15), noise(SAMPLES, 1.2, 16)
    slope = np.hypot(*np.gradient(heights, 2))
    for i, (row, column) in enumerate(random.normal(SAMPLES / 2, 75, (5000, 2)).astype(int) % SAMPLES):
        clear_of_camp = np.hypot(2 * row - CAMP, 2 * column - CAMP) > 32
        if clear_of_camp and woods[row, column] > 0.45 and slope[row, column] < 0.6 and heights[row, column] < 95:
            position = (2 * column, heights[row, column] - 0.3, 2 * row)
            model.place(f"Tree{i}", tree, position, scale=random.uniform(0.6, 1.2))


def pitch_camp(model: Model) -> None:
    here = np.array([CAMP, 20, CAMP])
    stone = model.mesh((ball(0.16, 4), model.material("Granite", (0.3, 0.29, 0.27))))
    log = model.mesh((block((-0.9, 0, -0.18), (0.9, 0.35, 0.18)), model.material("Timber", (0.2, 0.12, 0.06))))
    tent = model.mesh((lathe([(2, 0), (0, 3.2)], 7), model.material("Canvas", (0.7, 0.55, 0.35))))
    for i in range(10):
        model.place(f"Stone{i}", stone, here + (0.6 * np.cos(0.63 * i), -0.08, 0.6 * np.sin(0.63 * i)), 50 * i)
    model.place("Bench0", log, here + (-2, 0, -0.4), 80)
    model.place("Bench1", log, here + (0.9, 0, -2), -20)
    model.place("Tent0", tent, here + (4.5, 0, -5))
    model.place("Tent1", tent, here + (-5.5, 0, -8), 25)
    model.place("Fire", None, here + (0, 0.1, 0))
    model.camera("Camp", here + (1.5, 1.7, 7), 4, 55)


def main(folder: Path) -> None:
    heights = make_heights()
    (heights / TOP * 65535).round().astype("<u2").tofile(folder / "valley.r16")
    write_png(folder / "valley.png", paint_ground(heights))
    model = Model(folder / "valley.gltf")
    plant_wood(model, heights)
    pitch_camp(model)
    model.save()
    write_sky(folder / "dawn.hdr", (80, 120, 240), (360, 300, 330), (480, 350, 380))
    write_sky(folder / "midday.hdr", (400, 850, 2000), (1700, 2100, 2500), (3000, 3000, 3000))
    write_sky(folder / "dusk.hdr", (60, 110, 250), (380, 340, 330), (520, 360, 290))
    write_sky(folder / "moonlit.hdr", (0.5, 1, 3), (2, 3, 6), (4, 5, 8))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

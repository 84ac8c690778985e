"""Models the demo house: a sunlit hall with stairs and a gallery, and three rooms beyond it.

usage: house.py FOLDER
"""

import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from modelling import Floats, Model, ball, block, lathe, noise, write_sky

Opening = tuple[float, float, float, float]  # from and to along its wall, then bottom and top

WINDOWS = [(x, x + 1.4, 0.7, 4.5) for x in (1.9, 4.1)]
GALLERY = 2.8


def wall(axis: int, low: Sequence[float], high: Sequence[float], openings: Sequence[Opening] = ()) -> Floats:
    """Runs along `axis`. It is made of blocks, less the faces where two of them meet."""
    along = sorted({low[axis], high[axis], *(edge for opening in openings for edge in opening[:2])})
    levels = sorted({low[1], high[1], *(edge for opening in openings for edge in opening[2:])})
    faces = []
    for start, end in pairwise(along):
        for bottom, top in pairwise(levels):
            if not any(a <= start < b and c <= bottom < d for a, b, c, d in openings):
                ends = np.array([low, high], dtype=float)
                ends[:, axis], ends[:, 1] = (start, end), (bottom, top)
                faces += list(block(*ends).reshape(6, 2, 3, 3))
    middles = [tuple((face.min(axis=(0, 1)) + face.max(axis=(0, 1))).round(4)) for face in faces]
    return np.concatenate([face for face, middle in zip(faces, middles) if middles.count(middle) == 1])


def planks(color: Sequence[float], seed: int) -> Floats:
    row, column = np.indices((512, 512))
    board = np.random.default_rng(seed).uniform(0.86, 1.08, (8, 2))
    along = (column + row // 64 * 200) % 512
    shade = board[row // 64, along // 256] * (0.82 + 0.36 * noise(512, 1.9, seed, stretch=14))
    return (shade * np.where((row % 64 < 1) | (along % 256 < 1), 0.6, 1))[..., None] * color


def tiles() -> Floats:
    row, column = np.indices((512, 512))
    dark = (row // 256 + column // 256) % 2 == 0
    veins = 0.92 + 0.14 * noise(512, 1.6, 2)
    grout = np.where((row % 256 < 2) | (column % 256 < 2), 0.7, 1)
    return np.where(dark[..., None], (0.6, 0.62, 0.63), (0.84, 0.81, 0.75)) * (veins * grout)[..., None]


def fern() -> Floats:
    """Fronds that fan out from the middle of the bottom edge."""
    down, across = np.indices((256, 256)) / 256
    reach, angle = np.hypot(across - 0.5, (1 - down) / 2), np.arctan2(across - 0.5, (1 - down) / 2)
    off_stem = np.abs((angle - 1.2 * angle * reach + 0.09) % 0.18 - 0.09) * reach
    leaflets = 0.016 * np.sin(np.pi * (reach / 0.49).clip(0, 1)) * (1 + 0.6 * np.sin(260 * reach))
    green = (0.75 + reach)[..., None] * (0.25, 0.47, 0.17)
    return np.dstack([green, (off_stem < leaflets) & (np.abs(angle) < 1.25) & (reach < 0.49)])


def build_shell(model: Model) -> None:
    white, red, blue = (model.material(*paint) for paint in (
        ("Plaster", (0.78, 0.76, 0.71)), ("Terracotta", (0.66, 0.16, 0.08)), ("Teal", (0.07, 0.36, 0.42))))
    side_windows = [(9.8, 11.6, 0.9, 2.2), (9.8, 11.6, 3.7, 5)]
    doorways = [(1.1, 2.1, 0, 2.15), (3.9, 5.3, 0, 2.3), (2.4, 4, GALLERY, 5)]
    for name, paint, shape in (
            ("NorthWall", white, wall(0, (-0.3, 0, -0.3), (13.3, 5.6, 0), WINDOWS + side_windows)),
            ("SouthWall", blue, block((-0.3, 0, 7), (13.3, 5.6, 7.3))),
            ("WestWall", white, wall(2, (-0.3, 0, 0), (0, 5.6, 7), [(2.5, 4.5, 0, 2.6)])),
            ("EastWall", white, block((13, 0, 0), (13.3, 5.6, 7))),
            ("HallWall", red, wall(2, (8, 0, 0), (8.2, 5.6, 7), doorways)),
            ("Partition", blue, block((8.2, 0, 3.2), (13, 2.6, 3.35))),
            ("UpperFloor", white, block((8.2, 2.6, 0), (13, GALLERY, 7))),
            ("Roof", white, block((-0.6, 5.6, -0.6), (13.6, 5.9, 7.6))),
            ("Floor", model.material("Tiles", image=tiles(), tile=1.4, roughness=0.14),
             block((-0.3, -0.1, -0.3), (13.3, 0, 7.3))),
            ("Lawn", model.material("Lawn", (0.13, 0.22, 0.07)), block((-25, -0.4, -25), (38, -0.1, 32)))):
        model.place(name, model.mesh((shape, paint)))

    panes = [model.material(name, color, roughness=0.05, alphaMode="BLEND") for name, color in (
        ("AmberGlass", (1, 0.55, 0.05, 0.8)), ("BlueGlass", (0.05, 0.3, 1, 0.8)))]
    bars = [block((x - 0.02, 0.7, -0.18), (x + 0.02, 4.5, -0.12)) for x in (0.02, 0.7, 1.38)]
    bars += [block((0, y - 0.02, -0.17), (1.4, y + 0.02, -0.13)) for y in (0.72, 1.7, 2.7, 3.7, 4.48)]
    window = model.mesh((np.concatenate(bars), model.material("Iron", (0.04, 0.04, 0.045))), *(
        (block((0.7 * i, 3.7, -0.155), (0.7 * i + 0.7, 4.5, -0.145)), pane) for i, pane in enumerate(panes)))
    for i, opening in enumerate(WINDOWS):
        model.place(f"Window{i}", window, (opening[0], 0, 0))


def build_gallery(model: Model, oak: int) -> None:
    stone = model.material("Stone", (0.72, 0.69, 0.62))
    glass = model.material("Glass", (0.6, 0.9, 0.85, 0.22), roughness=0.03, alphaMode="BLEND")
    brass = model.material("Brass", (0.91, 0.7, 0.33), roughness=0.25, metallic=1)
    model.place("Gallery", model.mesh((block((6.4, 2.6, 0), (8, GALLERY, 7)), stone)))
    model.place("Balustrade", model.mesh((block((6.44, GALLERY, 0), (6.46, 3.75, 5.6)), glass),
                                         (block((6.41, 3.75, 0), (6.49, 3.8, 5.6)), brass)))
    steps = [(6.4 - 0.28 * (14 - i), 0.1867 * (i + 1)) for i in range(14)]
    model.place("Stairs", model.mesh(
        (np.concatenate([block((x, 0, 5.64), (x + 0.28, y - 0.05, 7)) for x, y in steps]), stone),
        (np.concatenate([block((x - 0.03, y - 0.05, 5.6), (x + 0.28, y, 7)) for x, y in steps]), oak)))
    column = model.mesh((lathe([(0.2, 0), (0.2, 0.1), (0.14, 0.1), (0.14, 0.8), (0.115, 2.45), (0.19, 2.45),
                                (0.19, 2.6)]), stone))
    beam = model.mesh((block((-0.1, 5.3, 0), (0.1, 5.6, 7)), oak))
    for i in range(3):
        model.place(f"Column{i}", column, (6.62, 0, (0.5, 2.95, 5.4)[i]))
    for i in range(5):
        model.place(f"Beam{i}", beam, (1.3 + 1.4 * i, 0, 0))
    model.place("Study-door", model.mesh((block((-0.03, 0, 0), (0.03, 2.15, 1)), oak),
                                         (ball(0.035, 8) + (-0.06, 1, 0.88), brass)), (8.1, 0, 1.1))


def legs(half_x: float, half_z: float, height: float) -> Floats:
    leg = block((-0.025, 0, -0.025), (0.025, height, 0.025))
    return np.concatenate([leg + (x, 0, z) for x in (-half_x, half_x) for z in (-half_z, half_z)])


def furnish(model: Model, oak: int) -> None:
    table = model.mesh((np.concatenate([legs(0.7, 0.35, 0.72), block((-0.8, 0.72, -0.45), (0.8, 0.76, 0.45))]), oak))
    chair = model.mesh((legs(0.18, 0.18, 0.42), oak), (np.concatenate([
        block((-0.22, 0.42, -0.22), (0.22, 0.47, 0.22)), block((-0.22, 0.47, 0.18), (0.22, 0.9, 0.22))]),
        model.material("Mustard", (0.75, 0.45, 0.04))))
    for i, (x, y, z) in enumerate([(5, 0, 1.25), (11, 0, 1.2), (10.8, GALLERY, 3.4)]):
        model.place(f"Table{i}", table, (x, y, z))
        for k, (dx, dz, turn) in enumerate([(-0.35, 0.7, -14), (0.4, 0.6, 5), (-1.05, 0, -95), (0.2, -0.65, 180)]):
            model.place(f"Chair{i}.{k}", chair, (x + dx, y, z + dz), turn)

    crate = model.mesh((block((-0.3, 0, -0.3), (0.3, 0.6, 0.3)),
                        model.material("Pine", image=planks((0.8, 0.67, 0.46), 4), tile=1.2)))
    for i, (x, y, z, turn) in enumerate([(10.4, 0, 4.3, 10), (10.5, 0, 5, -6), (10.45, 0.6, 4.6, 30),
                                         (12.4, 0, 6.4, 0), (12.4, 0.6, 6.4, 17), (11.6, 0, 6.3, 40)]):
        model.place(f"Crate{i}", crate, (x, y, z), turn)

    profile = [(0, 0), *((0.17 + 0.1 * np.sin(t * 4), 0.5 * t) for t in np.linspace(0, 1, 14)), (0.08, 0.47), (0, 0.47)]
    card = np.array([[(-0.6, 0, 0), (0.6, 0, 0), (0.6, 1.2, 0)], [(-0.6, 0, 0), (0.6, 1.2, 0), (-0.6, 1.2, 0)]])
    vase = model.mesh((lathe(profile), model.material("Glaze", (0.04, 0.13, 0.5), roughness=0.1)))
    fronds = model.mesh((card, model.material("Fern", image=fern(), tile=1.2, alphaMode="MASK", doubleSided=True)))
    for i, (x, y, z, scale) in enumerate([(3.7, 0, 0.55, 1), (5.9, 0, 5.05, 1.1), (5.3, 0.76, 1.2, 0.45)]):
        model.place(f"Vase{i}", vase, (x, y, z), scale=scale)
        for k in range(3):
            model.place(f"Fern{i}.{k}-nocol", fronds, (x, y + 0.42 * scale, z), 60 * k + 20, scale)

    chrome = model.material("Chrome", (0.85, 0.85, 0.87), roughness=0.06, metallic=1)
    model.place("Ball-dyn", model.mesh((ball(0.28), chrome)), (4.6, 0, 4.3))


def fit_lamps(model: Model) -> None:
    """house.json puts them in light groups by their names. A wall switch names the group that it works."""
    bronze = model.material("Bronze", (0.5, 0.34, 0.12))
    stem = lathe([(0.04, 0.13), (0.04, 0.21)], 12)
    glowing, opal = (model.mesh((ball(0.14, 10) - (0, 0.14, 0), model.material(name, (1, 0.72, 0.4), emission=nits)),
                                (stem, bronze)) for name, nits in (("Lamp", 8000), ("Opal", 400)))
    model.place("StoreLamp", glowing, (10, 2.39, 5.2))  # its glow alone lights the room
    model.lamp("StudyLamp", opal, (10.6, 2.39, 1.6), 450, (1, 0.72, 0.4))
    model.lamp("UpstairsLamp", opal, (10.6, 5.39, 4.5), 450, (1, 0.72, 0.4))

    shade = [(0.3, -0.06), (0.24, 0.08), (0.1, 0.2), (0.012, 0.22), (0.012, 2.3)]
    pendant = model.mesh((lathe(shade, 20), bronze), (lathe([(r - 0.008, y) for r, y in shade[2::-1]], 20), bronze),
                         (ball(0.06, 6) - (0, 0.06, 0), model.material("Bulb", (1, 0.8, 0.55), emission=400)))
    for i, (x, z) in enumerate([(4.8, 1.6), (3.4, 4.2)]):
        model.lamp(f"HallLamp{i}", pendant, (x, 3.3, z), 550, (1, 0.8, 0.55))

    sconce = np.concatenate([lathe([(0, -0.5), (0.02, -0.5), (0.03, -0.24), (0.07, -0.14), (0, -0.14)], 10),
                             block((0, -0.4, -0.012), (0.2, -0.37, 0.012))])
    flame = lathe([(0, -0.14), (0.05, -0.08), (0.04, 0.01), (0, 0.14)], 10)
    torch = model.mesh((sconce, bronze), (flame, model.material("Flame", (1, 0.4, 0.08), emission=400)))
    model.lamp("Torch", torch, (7.8, 1.9, 3), 90, (1, 0.5, 0.18))

    plate = model.mesh((np.concatenate([block((-0.012, -0.06, -0.06), (0.012, 0.06, 0.06)),
                                        block((-0.02, -0.025, -0.015), (0.02, 0.025, 0.015))]),
                        model.material("Bakelite", (0.8, 0.78, 0.7))))
    for group, y, z in ("hall", 1.2, 2.35), ("study", 1.2, 0.85), ("store", 1.2, 3.7), ("upstairs", 4, 4.25):
        model.place(f"{group.title()}Switch", plate, (8, y, z), extras={"light_group": group})


def main(folder: Path) -> None:
    model = Model(folder / "house.gltf")
    oak = model.material("Oak", image=planks((0.62, 0.45, 0.29), 3), tile=2.4)
    build_shell(model)
    build_gallery(model, oak)
    furnish(model, oak)
    fit_lamps(model)
    model.camera("Hall", (0.35, 1.75, 4.1), -79, 58)
    model.camera("Gallery", (7.4, 4.4, 6.3), 52, 60)
    model.place("Spawn", None, (1.5, 0, 3.5), extras={"team": "visitors"})
    model.save()
    write_sky(folder / "noon.hdr", (1500, 3000, 6500), (7000, 8000, 9000), (11000, 11000, 11000))
    write_sky(folder / "evening.hdr", (25, 45, 120), (230, 150, 120), (260, 130, 90))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

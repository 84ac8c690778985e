"""Makes the tiled sample: a town of shops, flats and towers among hills. Every ground floor is open.

usage: city.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from modelling import Floats, Model, ball, block, lathe, noise, sheet, write_png, write_sky

SAMPLES, SIDE, TOP = 301, 600, 60  # as city.json says: 2 m a cell, and the range of heights
BLOCKS, PITCH, STREET = 6, 55, 13  # blocks each way, metres from one to the next, and the width of a street
HALF = BLOCKS * PITCH / 2
STOREY, KERB = 3.5, 0.15
CLUMP = np.array([(-6, 0, -6), (6, 0, -6), (0, 0, 0), (-6, 0, 6), (6, 0, 6)])  # where the trees of a lot stand


def make_heights() -> Floats:
    """Level under the town, and rising around it."""
    beyond = (np.abs(np.indices((SAMPLES, SAMPLES)) * 2 - SIDE / 2).max(axis=0) - HALF - 15).clip(0)
    heights: Floats = TOP * (1 - np.exp(-(beyond / 90) ** 2)) * noise(SAMPLES, 0.7, 21) ** 1.5
    return heights


def facade(wall: tuple[float, float, float], seed: int) -> Floats:
    """One storey of one bay, with its window."""
    down, across = np.indices((128, 128)) / 128
    opening = np.maximum(np.abs(across - 0.5) / 0.27, np.abs(down - 0.48) / 0.26)[..., None]
    plaster = (0.88 + 0.2 * noise(128, 2.2, seed))[..., None] * wall * np.where(down > 0.95, 0.8, 1)[..., None]
    glass = (0.16, 0.22, 0.3) + 0.12 * down[..., None]
    return np.where(opening < 0.88, glass, np.where(opening < 1, 0.9, plaster))


def building(model: Model, half: float, storeys: int, wall: int, trim: int, roof: int) -> int:
    """A hall with a doorway in each side, and solid storeys over it."""
    corner = np.concatenate([block((1.2, 0, half - 0.3), (half, STOREY, half)),
                             block((half - 0.3, 0, 1.2), (half, STOREY, half - 0.3)),
                             block((-1.2, 2.6, half - 0.3), (1.2, STOREY, half)),
                             lathe([(0.3, 0), (0.3, STOREY)], 12) + (half / 2, 0, half / 2)])
    quarter_turn = np.array([(0, 0, -1), (0, 1, 0), (1, 0, 0)])
    hall = np.concatenate([corner @ np.linalg.matrix_power(quarter_turn, turns) for turns in range(4)])
    top = STOREY * storeys
    ledges = [block((-half - 0.25, y, -half - 0.25), (half + 0.25, y + 0.3, half + 0.25)) for y in (STOREY, top)]
    shed = block((-half / 2, top + 0.3, -half / 3), (half / 5, top + 2.6, half / 3))
    return model.mesh((np.concatenate([hall, *ledges]), trim),
                      (block((-half, STOREY + 0.3, -half), (half, top, half)), wall), (shed, roof))


def tree(model: Model) -> int:
    crown = np.concatenate([ball(radius, 6) + place for radius, place in
                            ((1.7, (0, 2.4, 0)), (1.2, (0.9, 3.6, 0.4)), (1.1, (-0.7, 3.9, -0.5)))])
    return model.mesh((lathe([(0.2, 0), (0.12, 3)], 8), model.material("Bark", (0.16, 0.11, 0.07))),
                      (crown, model.material("Leaves", (0.1, 0.22, 0.05))))


def build_town(model: Model) -> None:
    random = np.random.default_rng(22)
    colors = (0.8, 0.62, 0.45), (0.66, 0.38, 0.3), (0.78, 0.77, 0.72), (0.5, 0.58, 0.64)
    walls = [model.material(f"Facade{i}", image=facade(color, i), tile=STOREY) for i, color in enumerate(colors)]
    trim, roof = model.material("Stone", (0.5, 0.48, 0.44)), model.material("Zinc", (0.2, 0.22, 0.24))
    kinds = [building(model, 8.75, storeys, walls[i % 4], trim, roof) for i, storeys in enumerate((2, 3, 3, 4, 5, 6, 9, 14, 22))]
    grain = noise(128, 2.4, 23)[..., None]
    asphalt = model.material("Asphalt", image=0.3 + 0.1 * grain * (1, 1, 1.1), tile=6)
    joints = np.where(np.indices((128, 128)).min(axis=0) < 2, 0.75, 1)[..., None]
    paving = model.material("Paving", image=(0.6 + 0.12 * grain) * joints * (1, 0.98, 0.93), tile=1.5)
    edge, inner, linden = HALF + STREET / 2, (PITCH - STREET) / 2, tree(model)
    streets = sheet(np.array([[(-edge, 0, edge), (edge, 0, edge)], [(-edge, 0, -edge), (edge, 0, -edge)]]))
    model.place("Streets", model.mesh((streets, asphalt)))
    pavement = model.mesh((block((-inner, -0.1, -inner), (inner, KERB, inner)), paving))
    for column, row in np.ndindex(BLOCKS, BLOCKS):
        middle = np.array([(column + 0.5) * PITCH - HALF, 0, (row + 0.5) * PITCH - HALF])
        model.place(f"Pavement{column}_{row}", pavement, middle)
        downtown = np.exp(-(np.linalg.norm(middle) / 110) ** 2)
        for lot, side in enumerate(np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)])):
            place = middle + side * 9.75 + (0, KERB, 0)
            if random.uniform() < 0.85:
                kind = kinds[int(random.uniform(0, 4 + 5 * downtown))]
                model.place(f"House{column}_{row}_{lot}", kind, place, 90 * random.integers(4))
            else:
                for i, spot in enumerate(CLUMP + random.uniform(-1, 1, (5, 3)) * (1, 0, 1)):
                    model.place(f"Tree{column}_{row}_{lot}_{i}", linden, place + spot,
                                random.uniform(0, 360), random.uniform(1, 1.4))
    model.camera("Overlook", (125, 52, 235), 28, 55)
    model.camera("Street", (2, 1.7, 130), 4, 60)


def main(folder: Path) -> None:
    (make_heights() / TOP * 65535).round().astype("<u2").tofile(folder / "city.r16")
    write_png(folder / "Meadow.png", (0.3, 0.42, 0.18) + noise(256, 1.9, 24)[..., None] * (0.2, 0.14, 0.08))
    model = Model(folder / "city.gltf")
    build_town(model)
    model.save()
    write_sky(folder / "noon.hdr", (1100, 2200, 5200), (5200, 6000, 7200), (9000, 9000, 9200))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Models what the sample game adds to the demo house, and the pavilion that is its second area.

usage: game.py FOLDER
"""

import sys
from pathlib import Path

from modelling import Model, block, lathe


def build_fittings(folder: Path) -> None:
    model = Model(folder / "fittings.gltf")
    brass = model.material("Brass", (0.7, 0.5, 0.15))
    model.place("Lift-dyn", model.mesh((block((-0.9, -0.15, -0.9), (0.9, 0, 0.9)), brass)), (-1.55, 0, 6))
    model.place("Switch", model.mesh((block((-0.08, -0.12, -0.03), (0.08, 0.12, 0)), brass)), (9, 1.6, 3.2))
    model.place("Study", None, (9.2, 0, 2.3))
    # A trigger needs no mesh: this one is a cube of 3 m, just outside the front door.
    model.place("Garden-trigger", None, (-2, 1, 3.5), scale=1.5)
    model.save()


def build_pavilion(folder: Path) -> None:
    model = Model(folder / "pavilion.gltf")
    stone = model.material("Stone", (0.72, 0.69, 0.62))
    model.place("Terrace", model.mesh((lathe([(2.9, 0), (2.9, 0.15), (2.5, 0.15), (2.5, 0.3), (0, 0.3)]), stone)))
    model.place("Canopy", model.mesh((lathe([(0, 3), (2.8, 3), (0, 4.2)]), model.material("Copper", (0.15, 0.4, 0.3)))))
    column = model.mesh((lathe([(0.14, 0.3), (0.11, 3)]), stone))
    for i in range(4):
        model.place(f"Column{i}", column, (1.5 if i & 1 else -1.5, 0, 1.5 if i & 2 else -1.5))
    model.place("Goal-trigger", None, (0, 1, 0))
    model.save()


if __name__ == "__main__":
    build_fittings(Path(sys.argv[1]))
    build_pavilion(Path(sys.argv[1]))

"""Models the tests' scenes in a folder: a workshop with one of everything, and a tiled village."""

import json
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[3] / "samples" / "scenes"))
from modelling import Model, ball, block, noise, sheet, write_png  # noqa: E402

HOSTILE_NAME = "<img src=x onerror=\"document.title='run'\">"
QUICK = {"texels_per_metre": 5, "samples": 16, "bounces": 1, "probe_spacing": 1.5}


def workshop(folder):
    model = Model(folder / "workshop.gltf")
    across = np.linspace(0, 8 * np.pi, 64, endpoint=False)
    x, y = np.meshgrid(0.5 * np.sin(across), 0.5 * np.sin(across))
    write_png(folder / "bumps.png", np.stack([x, y, np.sqrt(1 - x * x - y * y)], axis=2) / 2 + 0.5)
    bumps = {"index": model.add("textures", {"source": model.add("images", {"uri": "bumps.png"})})}
    planks = model.material("Planks", image=(0.3 + 0.6 * noise(64, 1, 1)[..., None]) * (1, 0.7, 0.4), tile=2,
                            roughness=0.4, normalTexture=bumps)
    plaster, red = model.material("Plaster", (0.8, 0.8, 0.75)), model.material("Red", (0.7, 0.1, 0.1))
    cloth = model.material("Cloth", (0.2, 0.5, 0.8), doubleSided=True)
    chrome = model.material("Chrome", (0.9, 0.9, 0.9), roughness=0.15, metallic=1)
    glass = model.material("Glass", (0.3, 0.9, 0.4, 0.4), alphaMode="BLEND", doubleSided=True)

    # Two rooms under one roof, and a door in the wall between them at x = 0.
    model.place("Floor", model.mesh((block((-6, -0.2, -4), (4, 0, 4)), planks)))
    walls = [((-6, 3, -4), (4, 3.2, 4)), ((-6.2, 0, -4), (-6, 3, 4)), ((4, 0, -4), (4.2, 3, 4)),
             ((-6, 0, -4.2), (4, 3, -4)), ((-6, 0, 4), (4, 3, 4.2)), ((-0.1, 0, -4), (0.1, 3, -0.6)),
             ((-0.1, 0, 0.6), (0.1, 3, 4)), ((-0.1, 2.2, -0.6), (0.1, 3, 0.6))]
    model.place("Walls", model.mesh((np.concatenate([block(*wall) for wall in walls]), plaster)))
    model.place("Gate-door", model.mesh((block((-0.05, 0, -0.6), (0.05, 2.2, 0.6)), red)))
    model.place("Zone-trigger", model.mesh((block((-2, 0, -1), (-1, 2, 1)), red)))
    model.place("Crate-dyn", model.mesh((block((-0.3, 0, -0.3), (0.3, 0.6, 0.3)), red)), (-2, 0, 2), 20,
                extras={"weight": 12, "label": "fragile"})

    vase = model.mesh((np.concatenate([ball(0.3, 12), block((0.2, 0, -0.05), (0.5, 0.5, 0.05))]), plaster))
    for i in range(6):
        model.place(f"Vase{i}", vase, (-5 + 0.8 * i, 0, -3), 40 * i)
    model.document["nodes"][-4]["scale"] = [-1, 1, 1]
    curtain = sheet(np.array([[(-3, y, z) for z in (-2, -0.8)] for y in (0.3, 2)], dtype=float))
    model.place("Curtain", model.mesh((curtain, cloth)))
    model.place("Pane", model.mesh((curtain + (1.5, 0, 0.2), glass)))
    model.place("Globe", model.mesh((ball(0.4, 24), chrome)), (-1.2, 0, 2.9))
    crumbs = np.random.default_rng(1).uniform((-1.5, 0.8, 1), (-1, 1.6, 1.8), (400, 3))
    model.place("Crumbs", model.mesh((np.concatenate([block(at, at + 0.03) for at in crumbs]), red)))
    model.camera("Start", (-5.5, 1.6, 0), -90, 60)
    model.save()

    lights = [{"type": "point", "position": [-4, 2.5, 0.5], "candela": 60, "group": "west"},
              {"type": "point", "position": [2, 2.5, 0], "candela": 200, "color": [1, 0.6, 0.3], "group": HOSTILE_NAME}]
    rules = [{"node": "Globe", "lighting": "probes"}]
    scene = {"inputs": ["workshop.gltf"], "light": {"lights": lights, "sky": [0, 0, 0], **QUICK}, "rules": rules}
    (folder / "workshop.json").write_text(json.dumps(scene))


def village(folder):
    model = Model(folder / "village.gltf")
    grass = model.material("Grass", image=(0.3 + 0.5 * noise(32, 1, 2)[..., None]) * (0.5, 1, 0.3), tile=4)
    clay = model.material("Clay", (0.7, 0.4, 0.3))
    model.place("Ground", model.mesh((block((1, -1, 1), (119, 0, 39)), grass)))
    dome = model.mesh((ball(2, 8), clay))
    for i in range(6):
        model.place(f"Dome{i}", dome, (10 + 20 * i, 0, 25))
        model.place(f"Hut{i}", model.mesh((block((0, 0, 0), (4, 3 + i, 4)), clay)), (8 + 20 * i, 0, 8))
    model.save()
    light = {"texels_per_metre": 1, "samples": 8, "bounces": 1, "probe_spacing": 8}
    scene = {"inputs": ["village.gltf"], "world": {"tile": 40}, "light": light, "vis": {"enabled": False},
             "effects": {"fog": {"type": "table", "table": [[0, 1], [15, 0.9], [40, 0.5], [300, 0.3]]}}}
    (folder / "village.json").write_text(json.dumps(scene))


workshop(Path(sys.argv[1]))
village(Path(sys.argv[1]))

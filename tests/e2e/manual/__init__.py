"""Reads the manual, and makes the files that its examples name."""

import json
import re
import shutil
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
from support import BUILD, ROOT, box, json_lines, write_obj, write_png

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"(?:<!-- not run: (.+?) -->\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    page: str
    language: str
    text: str


def blocks(*languages):
    """The fenced blocks, but for those after a line `<!-- not run: the reason -->`."""
    return [Block(page.name, language, text) for page in PAGES
            for excuse, language, text in FENCED.findall(page.read_text())
            if language in languages and not excuse]


def prose(page):
    return FENCED.sub("", page.read_text())


def commands(block):
    """A shell block's lines; in a `console` block, those after a prompt."""
    lines = block.text.replace("\\\n", " ").splitlines()
    if block.language == "console":
        lines = [line[2:] for line in lines if line.startswith("$ ")]
    return [line for line in lines if line.strip() and not line.startswith("#")]


FBX = """; FBX 7.4.0 project file
FBXHeaderExtension: {\n FBXVersion: 7400\n}
GlobalSettings: {\n Version: 1000\n Properties70: {\n P: "UnitScaleFactor", "double", "Number", "",100\n }\n}
Objects: {
 Geometry: 1, "Geometry::Lid", "Mesh" {
  Vertices: *9 {\n a: 0,0,0,0,0,0.1,0.1,0,0\n }
  PolygonVertexIndex: *3 {\n a: 0,1,-3\n }
 }
 Model: 2, "Model::Lid", "Mesh" {\n Version: 232\n }
}
Connections: {\n C: "OO",2,0\n C: "OO",1,2\n}
"""
PLY = """ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z
element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n100 0 0\n0 100 0\n3 0 1 2\n"""

# A level's light is coarse even under `--preset final`, since a scene file beats a preset.
QUICK = {"light": {"texels_per_metre": 1, "samples": 4, "probe_spacing": 4}, "vis": {"smallest_hole": 1}}


def pot(rings=12):
    """A closed surface with enough triangles to simplify."""
    around, along = np.meshgrid(np.arange(rings + 1) % rings * 2 * np.pi / rings,
                                np.linspace(0, np.pi, rings + 1))
    grid = np.stack([np.sin(along) * np.cos(around), np.cos(along), np.sin(along) * np.sin(around)], -1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.concatenate([np.stack(half, 2).reshape(-1, 3, 3) for half in ((a, b, c), (a, c, d))]) / 4


def run(program, *arguments):
    subprocess.run([BUILD / "bin" / program, *arguments], check=True, capture_output=True)


def make_files():
    """Fills the current folder. The models that get default settings are tiny, to bake quickly."""
    write_obj("level.obj", {
        "Room": (box((-4, 0, -4), (4, 3, 4))[:, ::-1], "sky_dome"),
        "Floor": (box((-4, -1, -4), (4, 0.01, 4)), "Wood"),
        "Door": (box((-0.5, 0, -0.1), (0.5, 2, 0)), "Wood"),
        "Lift": (box((2, 0, 0), (3, 0.2, 1)), "Wood"),
        "Crate": (box((2.5, 0, 0.5), (3.5, 1, 1.5)), "Wood"),
        "Pot": (pot() + (-2, 1, 0), "Brass"),
    }, {"Wood": "Kd 0.5 0.4 0.3", "Brass": "Kd 0.9 0.7 0.3\nPm 1\nPr 0.4", "sky_dome": "Kd 1 1 1"})
    rules = [{"node": "Door", "door": True}, {"node": "Lift", "dynamic": True},
             {"material": "sky_*", "sky": True}]
    Path("level.json").write_text(json.dumps({"inputs": ["level.obj"], "rules": rules, **QUICK}))
    Path("game.json").write_text(json.dumps(QUICK))
    run("scenec", "level.json", "-o", "level.spk", "--set", "lod.progressive=true")
    run("scenedump", "level.spk", "--export", "level.spkz")

    lid = box((0, 0, 0), (0.1, 0.1, 0.1))[6:8]
    write_obj("small.obj", {"Gate-door": lid, "Chimney": lid + 0.01, "Tree": lid + 0.02})
    run("scenec", "small.obj", "-o", "props.spk", "--preset", "prop")
    run("scenedump", "props.spk", "--export", "level.glb")
    run("scenec", "level.obj", "-o", "town.spk", "--no-light", "--no-vis", "--set", "world.tile=5")
    for folder in "art/town", "art/shared", "props":
        Path(folder).mkdir(parents=True)
    for name in "statue.glb", "hut.glb", "art/town/well.glb":
        shutil.copy("level.glb", name)
    for name in "level.fbx", "crate.fbx", "props/barrel.fbx":
        Path(name).write_text(FBX)
    Path("scan.ply").write_text(PLY)
    Path("more.txt").write_text("scan.ply\n")
    Path("views.jsonl").write_text(json_lines([{"screenshot": "0.png", "size": [32, 18]}]))
    write_png("valley.png", np.arange(9, dtype=np.uint8).reshape(3, 3))
    write_png("grass.png", np.full((4, 4, 3), 99, np.uint8))
    Path("sunrise.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n"
                                    + struct.pack("4B", 128, 128, 128, 129) * 2)
    for block in blocks("c"):
        if block.page == "integration.md" and "int main" in block.text:
            Path("game.c").write_text(block.text)
    Path("build").symlink_to(BUILD)
    for folder in "samples", "runtime":
        Path(folder).symlink_to(ROOT / folder)

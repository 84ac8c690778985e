"""Times one batch of small untextured props beside a loop of gltfpack over the same files."""

import json
import math
import random
import resource
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROP_COUNT = 1000


def write_prop(path: Path, rng: random.Random) -> int:
    """A lathed pot with normals and UVs, as a .glb. Returns its triangles."""
    around, up = rng.randint(8, 32), rng.randint(6, 24)
    waves, depth = rng.uniform(1, 6), rng.uniform(0.02, 0.15)
    vertices: list[list[float]] = []
    for row in range(up + 1):
        y = row / up
        radius, slope = 0.3 + depth * math.sin(waves * y), depth * waves * math.cos(waves * y)
        for column in range(around + 1):
            angle = math.tau * (column % around) / around
            c, s, length = math.cos(angle), math.sin(angle), math.hypot(1, slope)
            vertices.append([radius * c, y, radius * s, c / length, -slope / length, s / length,
                             column / around, y])
    indices = [row * (around + 1) + column + step for row in range(up) for column in range(around)
               for step in (0, around + 1, 1, 1, around + 1, around + 2)]
    vertex_bytes = b"".join(struct.pack("<8f", *vertex) for vertex in vertices)
    data = vertex_bytes + struct.pack(f"<{len(indices)}H", *indices)
    accessors = [{"bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": kind,
                  "count": len(vertices)} for offset, kind in ((0, "VEC3"), (12, "VEC3"), (24, "VEC2"))]
    for name, pick in ("min", min), ("max", max):
        accessors[0][name] = [pick(vertex[axis] for vertex in vertices) for axis in range(3)]
    accessors.append({"bufferView": 1, "componentType": 5123, "type": "SCALAR", "count": len(indices)})
    text = json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": path.stem, "mesh": 0}], "materials": [{"name": "Clay"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2},
                                    "indices": 3, "material": 0}]}],
        "accessors": accessors, "buffers": [{"byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(vertex_bytes), "byteStride": 32},
                        {"buffer": 0, "byteOffset": len(vertex_bytes), "byteLength": 2 * len(indices)}],
    }).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    return len(indices) // 3


def timed(command: list[str], folder: Path, count: int) -> tuple[float, float]:
    """Wall and CPU seconds of a command that must leave `count` files in out/."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    cpu, wall = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    wall, cpu = time.monotonic() - wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
    if done.returncode != 0 or len(list((folder / "out").iterdir())) != count:
        sys.exit(f"{command[0]} failed: {done.stderr[-500:]}")
    return wall, cpu


def main() -> None:
    scenec = str(Path(sys.argv[1]).resolve())
    count = int(sys.argv[2]) if len(sys.argv) > 2 else PROP_COUNT
    with tempfile.TemporaryDirectory() as name:
        folder, rng = Path(name), random.Random(1)
        (folder / "props").mkdir()
        triangles = sum(write_prop(folder / f"props/pot{i}.glb", rng) for i in range(count))
        print(f"{count} props of {triangles // count} triangles on average")
        loop = 'set -e; for f in props/*.glb; do gltfpack -i "$f" -o "out/${f#props/}"; done'
        peer_wall, peer_cpu = timed(["sh", "-c", loop], folder, count)
        print(f"  gltfpack in a loop     {peer_wall:6.2f} s, {peer_cpu:6.2f} s of CPU")
        runs: dict[str, list[str]] = {"every processor": [], "-j 1": ["-j", "1"]}
        for label, flags in runs.items():
            wall, cpu = timed([scenec, "props", "-o", "out/", "--preset", "prop", *flags], folder, count)
            print(f"  scenec, {label:15}{wall:6.2f} s, {cpu:6.2f} s of CPU: "
                  f"{wall / peer_wall:.2f} and {cpu / peer_cpu:.2f} times gltfpack")


if __name__ == "__main__":
    main()

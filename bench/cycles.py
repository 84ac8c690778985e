"""Bakes a sunlit room with scenec and with Cycles, on the same texels. Runs inside Blender.

No converged bake is needed. Two Cycles bakes A and B with different seeds are unbiased and
independent, so against the truth the mean square error of one is the mean of (A - B)^2 / 2, and that
of our bake X is the mean of (X - A)(X - B). Cycles' error is taken to fall with the root of its time.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

setattr(np, "bool", bool)  # Blender 3.4's glTF importer uses this alias, which numpy 1.24 dropped

BOUNCES, ALBEDO, CYCLES_SAMPLES = 4, 0.7, 256
SKY, SUN_DIRECTION, SUN_LUX = (3.0, 4.0, 6.0), (1, -0.9, -0.3), 60.0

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


def write_room(folder: Path) -> Path:
    """Six by four metres, with a window in one end and a slab in the middle."""
    faces = [face[::-1] for face in faces_of_box((-3, 0, -2), (3, 2.8, 2))[1:]]
    for (y0, y1), (z0, z1) in (((0, 1), (-2, 2)), ((2.2, 2.8), (-2, 2)),
                               ((1, 2.2), (-2, -0.6)), ((1, 2.2), (0.6, 2))):
        faces.append(faces_of_box((-4, y0, z0), (-3, y1, z1))[1])
    faces += faces_of_box((-0.5, 0.6, 0), (1.2, 0.8, 1))
    lines = ["mtllib room.mtl", "usemtl paint"]
    for face in faces:
        lines += [f"v {x} {y} {z}" for x, y, z in face] + ["f -4 -3 -2 -1"]
    (folder / "room.obj").write_text("\n".join(lines) + "\n")
    (folder / "room.mtl").write_text(f"newmtl paint\nKd {ALBEDO} {ALBEDO} {ALBEDO}\n")
    light = {"texels_per_metre": 16, "bounces": BOUNCES, "sky": SKY, "probe_spacing": 4,
             "lights": [{"type": "sun", "direction": SUN_DIRECTION, "lux": SUN_LUX}]}
    (folder / "room.json").write_text(json.dumps({"inputs": ["room.obj"], "light": light}))
    return folder / "room.json"


def pixels_of(image: bpy.types.Image) -> Floats:
    return np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)


def bake_ours(build: Path, scene: Path, samples: int) -> tuple[Floats, float]:
    """The mean of red, green and blue in lux, and the processor time of the whole compile."""
    pack = scene.with_suffix(".spk")
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([build / "bin/scenec", scene, "-o", pack, "-j", "1", "--quiet", "--no-vis",
                    "--no-lod", "--set", f"light.samples={samples}"], check=True)
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([build / "bin/scenedump", pack, "--export", scene.with_suffix(".glb")], check=True)
    image = bpy.data.images.load(str(scene.with_suffix(".lightmap0.hdr").resolve()))
    seconds = end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime
    return pixels_of(image)[..., :3].mean(axis=2), seconds


def prepare_cycles(model: Path, height: int, width: int) -> bpy.types.Image:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(model))
    scene = bpy.context.scene
    room = next(item for item in scene.objects if item.type == "MESH")
    room.data.uv_layers.active_index = len(room.data.uv_layers) - 1
    image = bpy.data.images.new("lightmap", width, height, alpha=True, float_buffer=True)
    tree = room.data.materials[0].node_tree
    diffuse = tree.nodes.new("ShaderNodeBsdfDiffuse")
    diffuse.inputs["Color"].default_value = (ALBEDO, ALBEDO, ALBEDO, 1)
    tree.links.new(diffuse.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    tree.nodes.active = tree.nodes.new("ShaderNodeTexImage")
    tree.nodes.active.image = image

    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (*SKY, 1)
    sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
    sun.data.energy, sun.data.angle = SUN_LUX, 0
    direction = Vector((SUN_DIRECTION[0], -SUN_DIRECTION[2], SUN_DIRECTION[1]))
    sun.rotation_euler = direction.to_track_quat("-Z", "Y").to_euler()
    scene.collection.objects.link(sun)

    scene.render.engine, scene.render.threads_mode, scene.render.threads = "CYCLES", "FIXED", 1
    cycles = scene.cycles
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.max_bounces = cycles.diffuse_bounces = BOUNCES
    cycles.sample_clamp_indirect = cycles.light_sampling_threshold = 0
    bpy.ops.object.select_all(action="DESELECT")
    room.select_set(True)
    bpy.context.view_layer.objects.active = room
    return image


def bake_cycles(image: bpy.types.Image, seed: int) -> tuple[Floats, float]:
    """As bake_ours, with a NaN where there is no triangle."""
    bpy.context.scene.cycles.samples, bpy.context.scene.cycles.seed = CYCLES_SAMPLES, seed
    start = time.process_time()
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, margin=0, use_clear=True)
    seconds = time.process_time() - start
    pixels = pixels_of(image)
    return np.where(pixels[..., 3] > 0, np.pi * pixels[..., :3].mean(axis=2), np.nan), seconds


def around(image: Floats) -> Floats:
    return np.array([np.roll(image, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)])


def report(label: str, value: str) -> None:
    print(f"| {label:<52}{value}")


def main(build: Path) -> None:
    folder = build / "bench/cycles"
    folder.mkdir(parents=True, exist_ok=True)
    scene = write_room(folder)
    ours = {samples: bake_ours(build, scene, samples) for samples in (16, 128)}
    smooth = ours[128][0]
    image = prepare_cycles(scene.with_suffix(".glb"), *smooth.shape)
    (a, seconds), (b, again) = bake_cycles(image, 1), bake_cycles(image, 2)
    seconds, count = min(seconds, again), np.isfinite(a).sum()

    # The two place their samples differently at the borders of charts and of hard shadows.
    kept = np.isfinite(around(a)).all(axis=0) & (around(smooth).max(axis=0) < 3 * around(smooth).min(axis=0))
    a, b, scale = a[kept], b[kept], smooth[kept]
    error = np.sqrt(np.mean(((a - b) / scale) ** 2) / 2)
    rate = count * CYCLES_SAMPLES / seconds
    report(f"Cycles, {CYCLES_SAMPLES} samples on {count} texels", f"{seconds:.1f} s")
    report("  samples a second", f"{rate:,.0f}")
    report("  relative RMS error", f"{error:.1%}")
    floor = error / np.sqrt(np.sqrt(kept.sum()) / 2)  # two standard errors of the estimate below
    for samples, (bake, our_seconds) in ours.items():
        bake = bake[kept]
        our_error = np.sqrt(max(np.mean((bake - a) * (bake - b) / scale**2), floor**2))
        report(f"scenec, {samples} samples", f"{our_seconds:.2f} s")
        report("  samples a second, over Cycles'", f"{count * samples / our_seconds / rate:.1f} times (at least 1)")
        report("  mean, over Cycles'", f"{np.mean(bake / scale) / np.mean((a + b) / 2 / scale):.3f}")
        report("  relative RMS error", f"{'under ' if our_error <= floor else ''}{our_error:.1%}")
        sooner = seconds * (error / our_error) ** 2 / our_seconds
        report("  sooner than Cycles reaches that", f"{sooner:.0f} times (at least 4)")


if __name__ == "__main__":
    main(Path(sys.argv[-1]))

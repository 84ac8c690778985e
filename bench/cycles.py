"""Bakes a sunlit room with scenec and with Cycles, on the same texels. Runs inside Blender.

Errors are measured against a converged scenec bake, which Cycles checks: two Cycles bakes with different
seeds give Cycles' error with no reference at all, and that must agree with its error against ours. Each
Cycles bake is then paired with the quickest scenec bake that has no more error. Every figure is measured.
Cycles bakes without a denoiser here, so scenec is shown both with and without its own.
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

sys.path.append(str(Path(__file__).parent))
from in_blender import Floats, faces_of_box, pixels_of, report  # noqa: E402

setattr(np, "bool", bool)  # Blender 3.4's glTF importer uses this alias, which numpy 1.24 dropped

BOUNCES, ALBEDO = 4, 0.7
CYCLES_SAMPLES, OUR_SAMPLES, CONVERGED_SAMPLES = (128, 512), (1, 4, 16, 64, 128), 4096
SKY, SUN_DIRECTION, SUN_LUX = (3.0, 4.0, 6.0), (1, -0.9, -0.3), 60.0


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


def bake_ours(build: Path, scene: Path, samples: int, denoise: bool) -> tuple[Floats, float]:
    """The mean of red, green and blue in lux, and the processor time of the whole compile."""
    pack = scene.with_suffix(".spk")
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([build / "bin/scenec", scene, "-o", pack, "-j", "1", "--quiet", "--no-vis",
                    "--no-lod", "--set", f"light.samples={samples}",
                    "--set", f"light.denoise={json.dumps(denoise)}"], check=True)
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


def bake_cycles(image: bpy.types.Image, samples: int, seed: int) -> tuple[Floats, float]:
    """As bake_ours, with a NaN where there is no triangle."""
    bpy.context.scene.cycles.samples, bpy.context.scene.cycles.seed = samples, seed
    start = time.process_time()
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, margin=0, use_clear=True)
    seconds = time.process_time() - start
    pixels = pixels_of(image)
    return np.where(pixels[..., 3] > 0, np.pi * pixels[..., :3].mean(axis=2), np.nan), seconds


def around(image: Floats) -> Floats:
    return np.array([np.roll(image, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)])


def main(build: Path) -> None:
    folder = build / "bench/cycles"
    folder.mkdir(parents=True, exist_ok=True)
    scene = write_room(folder)
    truth, _ = bake_ours(build, scene, CONVERGED_SAMPLES, False)
    ours = {(denoise, samples): bake_ours(build, scene, samples, denoise) for denoise in (True, False) for samples in OUR_SAMPLES}
    image = prepare_cycles(scene.with_suffix(".glb"), *truth.shape)
    theirs = {samples: bake_cycles(image, samples, 1) for samples in CYCLES_SAMPLES}
    first, again = theirs[CYCLES_SAMPLES[0]][0], bake_cycles(image, CYCLES_SAMPLES[0], 2)[0]

    # The two place their samples differently at the borders of charts and of hard shadows.
    kept = np.isfinite(around(first)).all(axis=0) & (around(truth).max(axis=0) < 3 * around(truth).min(axis=0))

    def error(bake: Floats, other: Floats = truth) -> float:
        return float(np.sqrt(np.mean(((bake - other)[kept] / truth[kept]) ** 2)))

    report("texels compared", f"{kept.sum()}")
    report("Cycles' mean, over the converged bake's", f"{np.mean(theirs[CYCLES_SAMPLES[-1]][0][kept] / truth[kept]):.3f}")
    report(f"Cycles' own spread at {CYCLES_SAMPLES[0]} samples", f"{error(first, again) / np.sqrt(2):.1%}")
    for (denoise, samples), (bake, seconds) in ours.items():
        report(f"scenec, {samples} samples{'' if denoise else ', no denoiser'}", f"{error(bake):.1%} RMS in {seconds:.2f} s")
    for samples, (bake, seconds) in theirs.items():
        report(f"Cycles, {samples} samples", f"{error(bake):.1%} RMS in {seconds:.1f} s")
        for denoise in True, False:
            times = [spent for key, (our, spent) in ours.items() if key[0] == denoise and error(our) <= error(bake)]
            report(f"  scenec has no more error{'' if denoise else ', without its denoiser'}",
                   f"{seconds / min(times):.0f} times sooner" if times else "at none of these settings")


if __name__ == "__main__":
    main(Path(sys.argv[-1]))

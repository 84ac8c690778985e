"""Compares the specular light of a furnished room with Cycles', and measures what it costs. Runs inside Blender.

usage: blender ... -P cycles_reflections.py -- BUILD [SAMPLES]

In Cycles the camera meets white GGX metal, and every later bounce meets the surfaces' diffuse colours, as in
our bake. Our materials have those colours under a specular layer that reflects everything. Pixels that show
the sky are left out, and Cycles' own noise is taken off the error.
"""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

sys.path += [str(Path(__file__).parent), str(Path(__file__).parents[1] / "samples/scenes")]
from in_blender import Floats, Point, faces_of_box, pixels_of, report  # noqa: E402
from modelling import Model  # noqa: E402

VIEWS, WIDTH, HEIGHT, FOV, FRAMES = 20, 48, 32, 55, 20
ROUGHNESSES = 0.3, 0.5
BOUNCES, SKY = 4, (3.0, 4.0, 6.0)
LAMPS = [((-1.4, 2.3, 0.6), 20.0), ((1.6, 2.2, -0.8), 12.0)]  # positions and candela
COLORS = {"Walls": (0.7, 0.68, 0.62), "Floor": (0.35, 0.25, 0.15), "Red": (0.6, 0.12, 0.08), "Blue": (0.1, 0.2, 0.5)}


def shapes() -> dict[str, list[Floats]]:
    """Six by four metres with a window in one end, a table, a sofa and a cupboard."""
    room = [face[::-1] for face in faces_of_box((-3, 0, -2), (3, 2.8, 2))]
    end = [faces_of_box((-4, y0, z0), (-3, y1, z1))[1] for y0, y1, z0, z1 in
           ((0, 1, -2, 2), (2.2, 2.8, -2, 2), (1, 2.2, -2, -0.7), (1, 2.2, 0.7, 2))]
    legs = [((x, 0, z), (x + 0.06, 0.72, z + 0.06)) for x in (-0.7, 0.64) for z in (-0.4, 0.34)]
    boxes: dict[str, list[tuple[Point, Point]]] = {
        "Red": [((-0.8, 0.72, -0.5), (0.8, 0.76, 0.5)), *legs],
        "Blue": [((-1.5, 0.01, 1.1), (0.5, 0.45, 1.7)), ((-1.5, 0.01, 1.71), (0.5, 0.9, 1.95)),
                 ((2.4, 0.01, -1.6), (2.95, 1.9, -0.2))]}
    return {"Walls": end + [room[i] for i in (1, 3, 4, 5)], "Floor": [room[2]],
            **{name: [face for ends in corners for face in faces_of_box(*ends)] for name, corners in boxes.items()}}


def views() -> list[tuple[Floats, Floats]]:
    random = np.random.default_rng(1)
    eyes = random.uniform((-2.5, 1.2, -1.6), (2, 1.7, 1.6), (VIEWS, 3))
    return [(eye, random.uniform((-1, 0.3, -0.6), (1, 1, 0.6)) - eye * (1, 0, 1)) for eye in eyes]


# ---- Ours ----

def run(*command: object) -> tuple[str, float]:
    """What it prints, and its processor time."""
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    said = subprocess.run([str(word) for word in command], check=True, text=True, stdout=subprocess.PIPE).stdout
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    return said, end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime


def compile_room(build: Path, folder: Path, by_lamps: bool, roughness: float, *flags: str,
                 glossy: Collection[str] = tuple(COLORS)) -> tuple[Path, float]:
    model = Model(folder / "room.gltf")
    for name, faces in shapes().items():
        finish = {"KHR_materials_specular": {"specularColorFactor": [25] * 3, "specularFactor": int(name in glossy)}}
        triangles = np.array(faces)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 3)
        model.place(name, model.mesh((triangles, model.material(name, COLORS[name], roughness=roughness, extensions=finish))))
    model.save()
    lamps = [{"type": "point", "position": position, "candela": candela} for position, candela in LAMPS]
    light = {"bounces": BOUNCES, "lights": lamps} if by_lamps else {"bounces": BOUNCES, "sky": SKY}
    (folder / "room.json").write_text(json.dumps({"inputs": ["room.gltf"], "light": light}))
    pack = folder / "room.spk"
    return pack, run(build / "bin/scenec", folder / "room.json", "-o", pack, "-j", 1, "--quiet", "--no-vis",
                     "--no-lod", *flags)[1]


def draw_ours(build: Path, pack: Path, mode: str) -> Floats:
    """Indexed by view, row from the bottom, column and colour."""
    files = [pack.with_name(f"view{i}.pfm") for i in range(VIEWS)]
    pack.with_name("views.jsonl").write_text("".join(
        json.dumps({"eye": eye.tolist(), "target": target.tolist(), "fov": FOV, "size": [WIDTH, HEIGHT], "mode": mode,
                    "screenshot": str(file)}) + "\n" for (eye, target), file in zip(views(), files)))
    run(build / "bin/sceneview", pack, "--views", pack.with_name("views.jsonl"))
    return np.array([np.frombuffer(file.read_bytes().split(b"\n", 3)[3], "<f4").reshape(HEIGHT, WIDTH, -1)
                     for file in files], dtype=float)


def frame_seconds(build: Path, pack: Path) -> float:
    """Of a 960 by 540 picture, by the difference between a run of many and a run of one."""
    view = {"eye": [2, 1.5, 1], "target": [-1, 0.8, 0], "size": [960, 540], "exposure": 1,
            "screenshot": str(pack.with_name("frame.pfm"))}
    times = []
    for count in 1, 1, 1 + FRAMES:  # the first fills the driver's cache of shaders
        pack.with_name("views.jsonl").write_text((json.dumps(view) + "\n") * count)
        times.append(run(build / "bin/sceneview", pack, "--views", pack.with_name("views.jsonl"))[1])
    return (times[2] - times[1]) / FRAMES


# ---- Cycles ----

def z_up(point: Floats | Point) -> Vector:
    return Vector((point[0], -point[2], point[1]))


def add_object(name: str, data: bpy.types.ID) -> bpy.types.Object:
    added = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(added)
    return added


def make_material(color: Point, roughness: float) -> bpy.types.Material:
    material = bpy.data.materials.new("paint")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    diffuse, glossy, mix, path = (nodes.new(f"ShaderNode{kind}") for kind in
                                  ("BsdfDiffuse", "BsdfGlossy", "MixShader", "LightPath"))
    diffuse.inputs["Color"].default_value = (*color, 1)
    glossy.distribution = "MULTI_GGX"
    glossy.inputs["Color"].default_value = (1, 1, 1, 1)
    glossy.inputs["Roughness"].default_value = roughness
    for socket, source in enumerate((path.outputs["Is Camera Ray"], diffuse.outputs[0], glossy.outputs[0])):
        links.new(source, mix.inputs[socket])
    links.new(mix.outputs[0], nodes["Material Output"].inputs["Surface"])
    return material


def prepare_cycles(by_lamps: bool, roughness: float, samples: int) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    for name, faces in shapes().items():
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata([z_up(corner) for face in faces for corner in face], [],
                         np.arange(4 * len(faces)).reshape(-1, 4).tolist())
        mesh.materials.append(make_material(COLORS[name], roughness))
        add_object(name, mesh)
    for position, candela in LAMPS if by_lamps else ():
        lamp = add_object("lamp", bpy.data.lights.new("lamp", "POINT"))
        lamp.location, lamp.data.energy, lamp.data.shadow_soft_size = z_up(position), 4 * np.pi * candela, 0
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (*((0, 0, 0) if by_lamps else SKY), 1)
    scene.camera = add_object("camera", bpy.data.cameras.new("camera"))
    scene.camera.data.sensor_fit, scene.camera.data.angle_y = "VERTICAL", np.radians(FOV)

    render, cycles = scene.render, scene.cycles
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", WIDTH, HEIGHT
    render.image_settings.file_format, render.use_persistent_data = "OPEN_EXR", True
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.max_bounces = cycles.diffuse_bounces = BOUNCES + 1
    cycles.sample_clamp_indirect = cycles.light_sampling_threshold = cycles.blur_glossy = 0
    cycles.samples, cycles.filter_width = samples, 0.01


def draw_cycles(folder: Path, seed: int) -> Floats:
    scene, pictures = bpy.context.scene, []
    scene.cycles.seed, scene.render.filepath = seed, str((folder / "cycles.exr").resolve())
    for eye, target in views():
        scene.camera.location = z_up(eye)
        scene.camera.rotation_euler = z_up(target - eye).to_track_quat("-Z", "Y").to_euler()
        bpy.ops.render.render(write_still=True)
        pictures.append(pixels_of(bpy.data.images.load(scene.render.filepath))[..., :3])
    return np.array(pictures)


# ---- The figures ----

def compare(label: str, ours: Floats, first: Floats, second: Floats, kept: NDArray[np.bool_]) -> None:
    """Two renders' noise is independent, so the product of their differences from ours has none of it."""
    a, b = (ours - first)[kept], (ours - second)[kept]
    error = np.sqrt(max(float(np.mean(a * b)), 0.0) / np.mean((first * second)[kept]))
    report(label, f"{error:.1%} RMS, {2 * ours[kept].sum() / (first + second)[kept].sum():.1%} of the total")


def compare_frames(build: Path, folder: Path) -> None:
    """A matte material is shaded as it was before there were reflections."""
    os.environ["LP_NUM_THREADS"] = "0"
    matte, floor, whole = (frame_seconds(build, compile_room(build, folder, False, ROUGHNESSES[0], glossy=glossy)[0])
                           for glossy in ((), ("Floor",), tuple(COLORS)))
    report("a frame of the matte room", f"{1000 * matte:.0f} ms")
    report("  with a glossy floor, and glossy all over", f"{floor / matte:.1f} and {whole / matte:.1f} times that")


def main(build: Path, samples: int) -> None:
    folder = build / "bench/cycles"
    folder.mkdir(parents=True, exist_ok=True)
    compare_frames(build, folder)
    for by_lamps, name in (True, "lamplight"), (False, "a window"):
        _, without = compile_room(build, folder, by_lamps, ROUGHNESSES[0], "--set", "reflections.enabled=false")
        for roughness in ROUGHNESSES:
            pack, seconds = compile_room(build, folder, by_lamps, roughness)
            facts = json.loads(run(build / "bin/scenedump", pack, "--json")[0])["reflections"]
            depths = draw_ours(build, pack, "depth")[..., 0]
            kept = (depths > 0) & (depths < 10)
            prepare_cycles(by_lamps, roughness, samples)
            first, second = draw_cycles(folder, 1), draw_cycles(folder, 2)
            compare(f"{name}, roughness {roughness}", draw_ours(build, pack, "specular"), first, second, kept)
            report("  its probes", f"{len(facts['probes'])} of side {facts['side']}, {facts['bytes'] / 1e6:.2f} MB, "
                                   f"{seconds / without - 1:+.0%} on a compile of {without:.1f} s")


if __name__ == "__main__":
    arguments = sys.argv[sys.argv.index("--") + 1:]
    main(Path(arguments[0]), int(arguments[1]) if arguments[1:] else 256)

"""Drives sceneview's real window, and the OpenGL samples, on an X server of its own.

Keys and the mouse are sent with xdotool. The viewer is watched through the server's screen, and
through the lines that it prints for P and for a click.
"""

import json
import os
import re
import select
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np

from support import BUILD, GEOMETRY_ONLY, ProgramTest, box, write_obj

WIDTH, HEIGHT = 320, 240
PATIENCE = 60  # seconds; reached only when a test is about to fail
MATERIALS = {"Grey": "Kd 0.2 0.2 0.2", "Red": "Kd 1 0 0", "Green": "Kd 0 1 0", "Blue": "Kd 0 0 1"}
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


class DisplayTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        cls.screen_folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        server = cls.enterClassContext(subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-fbdir", cls.screen_folder, "-noreset",
             "-nolisten", "tcp"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        cls.addClassCleanup(server.terminate)
        cls.environment = dict(os.environ, DISPLAY=f":{int(server.stdout.readline())}")
        cls.environment.pop("WAYLAND_DISPLAY", None)
        # GLFW unloads the driver at the end, and what the driver kept then looks like a leak.
        cls.environment["LSAN_OPTIONS"] = "detect_leaks=0"

    def on_display(self, *command):
        return subprocess.run(list(map(str, command)), env=self.environment, check=True, text=True,
                              stdout=subprocess.PIPE, timeout=PATIENCE).stdout

    def yard(self, back="Green"):
        """A floor, a red door in front of a wall, and two cameras."""
        Path("cameras.gltf").write_text(json.dumps({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
            "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}],
            "nodes": [{"name": f"Camera{x}", "camera": 0, "translation": [x, 1, 4]} for x in (-3, 3)]}))
        write_obj("yard.obj", {"Floor": (box((-10, -1, -10), (10, 0, 10)), "Grey"),
                               "Gate-door": (box((-1, 0, -0.1), (1, 3, 0)), "Red"),
                               "Back": (box((-10, 0, -3), (10, 6, -2)), back)}, MATERIALS)
        return self.compile({"inputs": ["yard.obj", "cameras.gltf"]}, *GEOMETRY_ONLY)


class WindowTest(DisplayTest):
    def start(self, *flags):
        self.on_display("xdotool", "mousemove", WIDTH // 2, HEIGHT // 2)
        self.viewer = self.enterContext(subprocess.Popen(
            [BUILD / "bin" / "sceneview", self.yard(), "--size", f"{WIDTH}x{HEIGHT}", "--mode", "albedo",
             "--eye", "0,2,12", "--target", "0,2,0", *flags], env=self.environment, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, bufsize=0))
        self.addCleanup(self.quit)
        self.until(lambda: self.middle() == RED)
        self.window = self.on_display("xdotool", "search", "--name", "sceneview").strip()
        self.send("windowfocus", "--sync", self.window)

    def quit(self):
        self.send("key", "Escape")
        try:
            self.assertEqual(self.viewer.wait(PATIENCE), 0, self.viewer.stderr.read())
        finally:
            self.viewer.kill()

    def send(self, *events):
        self.on_display("xdotool", *events)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertIsNone(self.viewer.poll(), "the viewer has ended")
            self.assertLess(time.monotonic(), deadline, "it never came about")
            time.sleep(0.05)

    def screen(self):
        """Xvfb keeps its screen in a file, as XWD: a header, a colour map, and BGRX pixels."""
        data = (self.screen_folder / "Xvfb_screen0").read_bytes()
        header = struct.unpack(">25I", data[:100])
        pixels = np.frombuffer(data, "u1", offset=header[0] + 12 * header[19])
        return pixels.reshape(header[5], header[4], 4)[..., 2::-1].astype(int)

    def middle(self):
        return tuple(self.screen()[HEIGHT // 2, WIDTH // 2])

    def beside_the_door(self):
        return tuple(self.screen()[HEIGHT // 2, WIDTH // 4])

    def top(self):
        return self.screen()[:40, :WIDTH]

    def line(self, stream=None):
        stream = stream or self.viewer.stdout
        self.assertTrue(select.select([stream], [], [], PATIENCE)[0], "the viewer printed nothing")
        return stream.readline().decode()

    def view(self):
        self.send("key", "p")
        return json.loads(self.line())

    def eye_is_at(self, point, within=0.02):
        return np.abs(np.subtract(self.view()["eye"], point)).max() < within


class Window(WindowTest):
    def test_the_mouse_orbits_and_zooms_and_home_glides_back(self):
        self.start()
        self.send("mousedown", 1, "mousemove_relative", 100, 0, "mouseup", 1)
        turned = np.array([-np.sin(0.5), 0, np.cos(0.5)])
        self.until(lambda: self.eye_is_at(12 * turned + (0, 2, 0)))
        self.send("click", 4)
        self.until(lambda: self.eye_is_at(12 / 1.18 * turned + (0, 2, 0)))
        self.send("key", "Home")
        self.until(lambda: self.eye_is_at([0, 2, 12]))

    def test_a_walker_is_stopped_by_the_door_until_it_is_opened(self):
        self.start()
        self.send("key", "2", "keydown", "w")
        self.until(lambda: self.view()["eye"][2] < 9)
        self.send("keyup", "w", "key", "Home")
        self.until(lambda: self.eye_is_at([0, 2, 12]))
        self.send("key", "3", "keydown", "shift", "keydown", "Up")
        self.addCleanup(self.send, "keyup", "shift", "keyup", "Up")
        self.until(lambda: self.eye_is_at([0, 1.65, 0.35]))
        self.send("key", "o")
        self.until(lambda: self.eye_is_at([0, 1.65, -1.65]))
        self.assertEqual(self.view()["closed"], [])

    def test_tab_visits_the_packs_cameras(self):
        self.start()
        for x in -3, 3, -3:
            self.send("key", "Tab")
            self.until(lambda: self.eye_is_at([x, 1, 4], 1e-4))
        self.assertClose(self.view()["fov"], np.degrees(0.5), 0.01)

    def test_a_budget_that_cannot_be_met_asks_for_the_coarsest_detail(self):
        self.start("--budget-triangles", "1")
        self.until(lambda: self.view()["lod_error"] == 64)

    def test_a_click_names_what_is_under_it(self):
        self.start()
        self.send("click", 1)
        picked = json.loads(self.line())
        self.assertEqual((picked["node"], picked["material"]), ("Gate-door", "Red"))
        self.assertClose(picked["point"], [0, 2, 0], 0.05)
        self.send("mousemove", WIDTH // 2, 5, "click", 1)
        self.assertEqual(json.loads(self.line()), {"node": None})

    def test_a_changed_pack_is_reloaded_and_a_broken_one_is_not(self):
        self.start()
        self.assertEqual(self.beside_the_door(), GREEN)
        Path("scene.spk").write_text("not a pack")
        self.assertIn("error[not-a-pack]", self.line(self.viewer.stderr))
        self.send("key", "o")
        self.until(lambda: self.middle() == GREEN)
        self.yard("Blue")
        self.until(lambda: self.beside_the_door() == BLUE)

    def test_a_pack_that_is_copied_over_in_place_is_taken_only_when_it_is_whole(self):
        new = Path(self.yard("Blue")).read_bytes()
        self.start()
        with open("scene.spk", "r+b", buffering=0) as file:
            for truncated in False, True:
                if truncated:
                    file.truncate(0)
                file.seek(0)
                file.write(new[:new.index(b"Blue")])
                self.assertIn("error[damaged-pack]", self.line(self.viewer.stderr))
                self.send("key", "o")
                self.until(lambda: self.middle() == (RED if truncated else GREEN))
            file.write(new[file.tell():])
        self.until(lambda: self.beside_the_door() == BLUE)

    def test_help_and_statistics_come_and_go(self):
        self.start()
        for key, half in ("h", np.s_[:, :WIDTH // 2]), ("i", np.s_[:, WIDTH // 2:]):
            self.send("key", key)
            self.until(lambda: self.top()[half].max() > 200)
            self.send("key", key)
            self.until(lambda: self.top().max() == 0)

    def test_split_views_have_their_own_cameras_and_follow_a_resize(self):
        self.start()
        self.send("key", "x", "windowsize", self.window, 400, 300, "mousemove", 50, 50)
        self.until(lambda: self.view()["size"] == [200, 300])
        self.until(lambda: tuple(self.screen()[150, 100]) == RED)
        self.assertTrue(self.eye_is_at([0, 2, 12]))
        self.send("mousemove", 350, 50)
        self.until(lambda: self.view()["eye"][1] > 10)

    def test_frozen_culling_leaves_out_what_was_behind(self):
        self.start("--cull", "frustum")
        turn_round = ("mousedown", 1, "mousemove_relative", 314, 0, "mouseup", 1, "mousemove", 160, 120) * 2
        self.send("key", "2", *turn_round)
        self.until(lambda: self.middle() == (0, 0, 0))
        self.send("key", "z", "key", "Home")
        self.until(lambda: self.eye_is_at([0, 2, 12]) and self.view()["target"][2] < 0.01)
        self.assertNotEqual(self.middle(), RED)
        self.send("key", "z")
        self.until(lambda: self.middle() == RED)

    def test_keys_change_the_view_that_views_can_repeat(self):
        self.start()
        self.send("key", "m", "m", "m", "shift+m", "shift+c", "v", "equal", "l", "n", "F12")
        view = self.view()
        self.assertEqual([view[key] for key in ("mode", "cull", "overlay", "lod_error", "lod")],
                         ["depth", "portals", "wireframe", 2, 0])
        self.until(Path("sceneview-1.png").exists)
        depth, _ = self.render("scene.spk", dict(view, overlay="none"))[0]
        self.assertClose(depth[HEIGHT // 2, WIDTH // 2], 12)

    def test_a_dense_screen_gets_more_pixels(self):
        resources = ("xprop", "-root", "-format", "RESOURCE_MANAGER", "8s")
        self.on_display(*resources, "-set", "RESOURCE_MANAGER", "Xft.dpi: 192")
        self.addCleanup(self.on_display, *resources, "-remove", "RESOURCE_MANAGER")
        self.start("--size", f"{WIDTH // 2}x{HEIGHT // 2}")
        self.assertEqual(self.view()["size"], [WIDTH, HEIGHT])


class Samples(DisplayTest):
    def test_the_library_and_a_renderer_of_ones_own_draw_the_pack(self):
        pack = self.compile(write_obj("a.obj", {"Box": (box((0, 0, 0), (1, 1, 1)), "Red")}, MATERIALS), *GEOMETRY_ONLY)
        for sample in "gl_host", "gl_own_renderer":
            red, green, blue = map(int, re.findall(r"\d+", self.on_display(BUILD / "samples" / sample, pack, 2)))
            self.assertGreater(red, 100 + max(green, blue), sample)

    def test_collision_in_image_space_agrees_with_the_exact_query(self):
        said = self.on_display(BUILD / "samples" / "gl_image_collision", self.yard())
        touching, balls, grazing, wrong = map(int, re.findall(r"\d+", said))
        self.assertTrue(20 < touching < balls - 20 and grazing < 10 and wrong == 0, said)


if __name__ == "__main__":
    unittest.main()

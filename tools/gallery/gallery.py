"""Compiles scenes as a new user would, and lays views of them out on one contact sheet.

`make gallery` runs this with the build folder and a font. The scenes and scenec's flags come in the
environment, as GALLERY_SCENES and GALLERY_FLAGS, so that no shell reads a file's name.
"""

import glob
import json
import os
import re
import shlex
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

VIEW_SIZE = (400, 280)
# Each view's caption, and its keys in a line of `sceneview --views`.
VIEWS: dict[str, dict[str, object]] = {
    "first view": {},
    "second": {"suggested": 1},
    "third": {"suggested": 2},
    "fourth": {"suggested": 3},
    "first view's light": {"mode": "light"},
}
FONT_SIZE, LINE_HEIGHT, MARGIN = 14, 18, 4
MAX_MESSAGE_LINES = 8
WIDTH = len(VIEWS) * (VIEW_SIZE[0] + MARGIN) + MARGIN
BACKGROUND, PLAIN, WARNING, ERROR = "#16181c", "#d8d8d8", "#f0c050", "#ff7060"


@dataclass
class Entry:
    scene: str
    summary: str = "failed"
    messages: list[str] = field(default_factory=list)
    pictures: list[Path] = field(default_factory=list)


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text)


def scene_paths(words: str) -> list[str]:
    """A word is a path, a glob, or @FILE with a path on each line. Double quotes keep spaces."""
    paths: list[str] = []
    for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', words):
        word = quoted or bare
        if os.path.exists(word):
            paths.append(word)
        elif word.startswith("@") and os.path.isfile(word[1:]):
            paths += [os.fsdecode(line) for line in Path(word[1:]).read_bytes().splitlines() if line.strip()]
        else:
            paths += sorted(glob.glob(os.path.expanduser(word), recursive=True)) or [word]
    return paths


def run(entry: Entry, *command: str | Path) -> bool:
    """Runs one of our programs, and keeps what it says."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    entry.messages += done.stderr.splitlines()
    if done.returncode < 0:
        entry.messages.append(f"error: {Path(command[0]).name} was ended by signal {-done.returncode}")
    return done.returncode == 0


def visit(programs: Path, scene: str, flags: list[str], folder: Path) -> Entry:
    """Compiles a scene into `folder`, and takes its pictures."""
    entry, pack, report = Entry(scene), folder / "scene.spk", folder / "report.json"
    if os.path.isdir(scene):
        entry.messages.append("error: this is a folder; name a model or a scene file")
        return entry
    folder.mkdir(parents=True, exist_ok=True)
    path = os.path.join(".", scene) if scene.startswith(("-", "@")) else scene
    before, started = os.times(), time.monotonic()
    if not run(entry, programs / "scenec", path, "-o", pack, "--report", report, *flags):
        return entry
    seconds, after = time.monotonic() - started, os.times()
    busy = after.children_user + after.children_system - before.children_user - before.children_system
    triangles = json.loads(report.read_bytes())["assets"][0]["triangles"]
    entry.summary = (f"{triangles:,} triangles, {pack.stat().st_size / 1e6:.2f} MB, "
                     f"{seconds:.1f} s ({busy:.1f} s of processor time)")
    entry.messages = [line for line in entry.messages if not line.startswith(f"{pack}: {triangles:,} ")]

    pictures = [folder / f"view{i}.png" for i in range(len(VIEWS))]
    views = folder / "views.jsonl"
    views.write_text("".join(json.dumps({**keys, "size": VIEW_SIZE, "screenshot": str(picture)}) + "\n"
                             for keys, picture in zip(VIEWS.values(), pictures)))
    if run(entry, programs / "sceneview", pack, "--views", views):
        entry.pictures = pictures
    return entry


def color_of(message: str) -> str:
    if re.search(r"\berror[\[:]", message):
        return ERROR
    return WARNING if "warning[" in message else PLAIN


def draw_row(entry: Entry, font: ImageFont.FreeTypeFont) -> Image.Image:
    """The scene's name and figures, its views, and its messages with the worst first."""
    columns = int((WIDTH - 2 * MARGIN) / font.getlength("M"))
    messages = sorted(entry.messages, key=lambda message: [ERROR, WARNING, PLAIN].index(color_of(message)))
    lines = [(line, color_of(message)) for message in messages
             for line in textwrap.wrap(printable(message.removeprefix(f"{entry.scene}: ")), columns)]
    if len(lines) > MAX_MESSAGE_LINES:
        lines[MAX_MESSAGE_LINES - 1:] = [("... the rest is in gallery.txt", PLAIN)]

    top = LINE_HEIGHT + 2 * MARGIN
    bottom = top + (VIEW_SIZE[1] + MARGIN if entry.pictures else 0)
    row = Image.new("RGB", (WIDTH, bottom + LINE_HEIGHT * len(lines) + 2 * MARGIN), BACKGROUND)
    draw = ImageDraw.Draw(row)
    title = printable(f"{entry.scene}: {entry.summary}")[-columns:]
    draw.text((MARGIN, MARGIN), title, "white" if entry.pictures else ERROR, font)
    for i, (caption, picture) in enumerate(zip(VIEWS, entry.pictures)):
        left = MARGIN + i * (VIEW_SIZE[0] + MARGIN)
        with Image.open(picture) as view:
            row.paste(view, (left, top))
        draw.text((left + MARGIN, top + MARGIN), caption, "white", font, stroke_width=1, stroke_fill="black")
    for i, (line, color) in enumerate(lines):
        draw.text((MARGIN, bottom + i * LINE_HEIGHT), line, color, font)
    return row


def stack(rows: list[Image.Image]) -> Image.Image:
    sheet, top = Image.new("RGB", (WIDTH, sum(row.height for row in rows))), 0
    for row in rows:
        sheet.paste(row, (0, top))
        top += row.height
    return sheet


def main(build: Path, font_path: str) -> int:
    scenes = scene_paths(os.environ.get("GALLERY_SCENES", ""))
    flags = shlex.split(os.environ.get("GALLERY_FLAGS", ""))
    folder = Path(os.environ.get("GALLERY_FOLDER") or build / "gallery")
    if not scenes:
        print('name the scenes: make gallery SCENES="house.glb art/*.fbx"', file=sys.stderr)
        return 2

    font, rows, failure_count = ImageFont.truetype(font_path, FONT_SIZE), [], 0
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "gallery.txt", "w", encoding="utf-8") as log:
        for number, scene in enumerate(scenes, 1):
            entry = visit(build / "bin", scene, flags, folder / f"{number:03}")
            failure_count += not entry.pictures
            rows.append(draw_row(entry, font))
            print(printable(f"{number:03} {scene}: {entry.summary}"), flush=True)
            for line in f"{number:03} {scene}: {entry.summary}", *(f"    {line}" for line in entry.messages):
                print(printable(line), file=log, flush=True)
    stack(rows).save(folder / "gallery.png")
    print(printable(f"{folder / 'gallery.png'}: {len(scenes) - failure_count} of {len(scenes)} scenes are shown"))
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))

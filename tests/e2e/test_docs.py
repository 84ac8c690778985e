"""The manual is true: its commands and examples run, its links lead somewhere, its codes are ours.

Each block runs in a fresh copy of the files that `manual.make_files` makes. A few commands are
checked more lightly, and tried in full elsewhere:

- `make` only plans its goal, since the test is itself a goal of make, and some goals need root.
- `sceneview` takes a picture in place of opening a window (test_window.py).
- `scenec --watch` builds once, since it would never end (test_pipeline.py).
- A web page is exported only as its download, and is not served (make test-web).
- `sbatch` and `pkg-config` are stand-ins (make test-farm, make test-install).
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from contextlib import chdir, contextmanager
from pathlib import Path

import manual
from support import BUILD, ROOT, SANITIZED

HEADERS = "".join(path.read_text() for path in sorted((ROOT / "runtime/include").rglob("*.h")))
SANITIZE = f"-fsanitize={os.environ['SCENEPACK_SANITIZE']}" if SANITIZED else ""
CORE_FLAGS = shlex.join([f"-I{ROOT}/runtime/include", f"{BUILD}/lib/libscenepack.a", "-lm"])

STAND_INS = f"""
make() {{ env -u MAKEFLAGS -u MAKELEVEL make -n -C {shlex.quote(str(ROOT))} \\
    BUILD={shlex.quote(os.path.relpath(BUILD, ROOT))} "$@" > /dev/null; }}
sudo() {{ "$@"; }}
cc() {{ command cc {SANITIZE} "$@"; }}
pkg-config() {{ echo {CORE_FLAGS}; }}
sbatch() {{ echo 1; }}
export -f sbatch
"""


def lighten(command):
    """The command without its comment, and without a window or a watch."""
    command = re.sub(r"\s+# .*", "", command).replace(" --watch", "")
    command = re.sub(r"(--export \S+)\.html", r"\1.spkz", command).replace("-m http.server", "-m http.server --help")
    if re.search(r"\bsceneview ", command) and not re.search("--(screenshot|views|help)", command):
        command += " --screenshot window.png"
    if "--screenshot" in command and "--size" not in command:
        command += " --size 32x18"
    return command


class Examples(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.files = cls.enterClassContext(tempfile.TemporaryDirectory())
        with chdir(cls.files):
            manual.make_files()

    @contextmanager
    def trying(self, block):
        with self.subTest(page=block.page, start=block.text[:50]), \
                tempfile.TemporaryDirectory() as folder, chdir(folder):
            shutil.copytree(self.files, folder, symlinks=True, dirs_exist_ok=True)
            yield

    def shell(self, script):
        path = os.pathsep.join([str(BUILD / "bin"), str(ROOT / "packaging"), os.environ["PATH"]])
        # The fragments leave their memory to the end of the process.
        environment = dict(os.environ, PATH=path, ASAN_OPTIONS="detect_leaks=0")
        done = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", STAND_INS + script], text=True,
                              env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=600)
        self.assertEqual(done.returncode, 0, f"{script}\n{done.stderr}")

    def test_every_command_succeeds(self):
        found = manual.blocks("sh", "console")
        self.assertGreater(len(found), 5)
        for block in found:
            with self.trying(block):
                if block.text.startswith("parallel ") and not shutil.which("parallel"):
                    self.skipTest("GNU parallel is not installed")
                self.shell("\n".join(map(lighten, manual.commands(block))))

    def test_every_c_example_compiles_and_its_calls_succeed(self):
        found = manual.blocks("c")
        self.assertGreater(len(found), 5)
        for block in found:
            with self.trying(block):
                draws = "sp_gl_" in block.text
                whole = "int main" in block.text
                Path("example.c").write_text(block.text if whole else in_host(block.text, draws))
                libraries = f"{BUILD}/lib/libscenepack_gl.a -lglfw" if draws else ""
                if "sp_download" in block.text:
                    libraries += f" {BUILD}/lib/libscenepack_download.a -lzstd -lmeshoptimizer"
                self.shell(f"cc -std=c11 -Wall -Werror -Wno-unused example.c {libraries} {CORE_FLAGS} -o example\n"
                           f"{'xvfb-run -a' if draws else ''} ./example")

    def test_every_scene_file_compiles(self):
        found = [block for block in manual.blocks("json", "jsonc")
                 if re.search(r'"(inputs|light|rules|terrain|vis|budgets)":', block.text)]
        self.assertGreater(len(found), 2)
        for block in found:
            with self.trying(block):
                Path("example.json").write_text(block.text)
                inputs = "" if re.search('"(inputs|terrain)":', block.text) else "level.obj -c"
                self.shell(f"scenec {inputs} example.json -o example.spk --no-light --no-vis")

    def test_the_make_rule_builds_a_pack(self):
        for block in manual.blocks("make"):
            with self.trying(block):
                Path("Makefile").write_text(block.text)
                self.shell("rm level.spk; env -u MAKEFLAGS make level.spk; test -s level.spk.d")

    def test_every_goal_in_the_text_exists(self):
        text = "".join(map(manual.prose, manual.PAGES))
        rules = "".join(path.read_text() for path in [ROOT / "Makefile", *ROOT.glob("make/*.mk")])
        goals = set(re.findall(r"`make ([a-z][a-z-]*)", text))
        self.assertEqual(goals - set(re.findall(r"^([a-z-]+):", rules, re.MULTILINE)), set())


def in_host(fragment, draws):
    """A program around a fragment; see manual/host.h."""
    calls = re.findall(r"SP_API sp_status (\w+)\(", HEADERS)
    return "\n".join([
        "#include <GLFW/glfw3.h>" if draws else "",
        "#include <scenepack_gl.h>",
        f"#define EXPECTS_FULL {int('SP_ERR_FULL' in fragment)}",
        *(f'#define {call}(...) checked({call}(__VA_ARGS__), "{call}")' for call in calls),
        f'#include "{ROOT}/tests/e2e/manual/host.h"',
        "static void example(void)\n{", fragment, "}\n"])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", manual.prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def codes_in_sources():
    """{code: the kinds of message that carry it}"""
    text = "".join(path.read_text() for folder in ("tools",)
                   for path in (ROOT / folder).rglob("*.c"))
    code = r"([a-z]+(?:-[a-z]+)*)"
    before = r'(?:[^"();]|\([^"();]*\))*'  # the arguments before the code
    patterns = {
        "warning": [rf'\bsp_warn\)?\({before}"{code}",', rf'SP_WARNING, {before}"{code}",'],
        "error": [rf'\bsp_(?:fail|fail_on|gltf_fail|option_refuse)\((?:{before}|[^;]*SP_BAD_\w+,\s*)"{code}",',
                  rf'SP_ERROR, {before}"{code}",', rf"error\[{code}\]"],
    }
    kinds = {}
    for kind, forms in patterns.items():
        for form in forms:
            for found in re.findall(form, text):
                kinds.setdefault(found, set()).add(kind)
    return kinds


class Text(unittest.TestCase):
    maxDiff = None

    def test_every_link_leads_to_a_file_and_a_heading(self):
        broken = []
        for page in [*manual.PAGES, *ROOT.glob("formats/*.md")]:
            for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", manual.prose(page)):
                name, _, anchor = link.partition("#")
                target = page.parent / name if name else page
                if not target.exists() or anchor and anchor not in anchors(target):
                    broken.append(f"{page.name}: {link}")
        self.assertEqual(broken, [])

    def test_every_name_from_the_api_exists(self):
        known = set(re.findall(r"\w+", HEADERS))
        unknown = [f"{page.name}: {name}" for page in manual.PAGES if page.name != "architecture.md"
                   for name in re.findall(r"`((?:sp|SP)_\w+)[`.(]", manual.prose(page)) if name not in known]
        self.assertEqual(unknown, [])

    def test_no_command_hides_in_a_block_without_a_language(self):
        start = re.compile(r"^(\$ )?(scenec|scenedump|sceneview|lodgen|pvsgen|make|cc) ", re.MULTILINE)
        self.assertEqual([block for block in manual.blocks("", "bash", "shell") if start.search(block.text)], [])

    def test_the_page_of_warnings_has_exactly_the_codes_in_the_sources(self):
        rows = re.findall(r"^\| (`.*?`) \| (error|warning|either) \| .+ \| .+ \|$",
                          (ROOT / "docs/warnings.md").read_text(), re.MULTILINE)
        listed = [(code, kind) for codes, kind in rows for code in re.findall("`(.*?)`", codes)]
        wanted = [(code, "either" if len(kinds) > 1 else min(kinds)) for code, kinds in codes_in_sources().items()]
        self.assertCountEqual(listed, wanted)

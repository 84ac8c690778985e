"""The shape of the code: includes point one way, and every file says what it is for."""

import re
import unittest
from pathlib import PurePosixPath

from support import ROOT

PUBLIC = ("scenepack.h", "scenepack/", "scenepack_gl.h", "scenepack_download.h")
MATHS = "runtime/core/base/vec.h"
CORE = ("formats/", "runtime/core/", "scenepack/")
COMMON = (*CORE, "tools/common/")
PIPELINE = "tools/scenec/pipeline/"
STAGES = [folder for path in ROOT.glob("tools/scenec/*/") if (folder := f"{path.relative_to(ROOT)}/") != PIPELINE]
STAGES += ["tools/lodgen/", "tools/pvsgen/"]


def common(*layers):
    return (*CORE, *(f"tools/common/{layer}/" for layer in layers))


# What a folder's files may include besides each other. The first folder that matches counts.
ALLOWED = {
    "formats/": (),
    "runtime/include/": PUBLIC,
    "runtime/core/base/": ("formats/", "scenepack/"),
    "runtime/core/": CORE,
    "runtime/download/": (*CORE, "scenepack_download.h"),
    "runtime/gl/": (*PUBLIC, MATHS, "shaders/"),
    "tools/common/base/": CORE,
    "tools/common/cache/": common("base"),
    "tools/common/model/": (*common("base"), "scenepack_download.h"),
    "tools/common/geometry/": common("base", "model"),
    "tools/common/settings/": common("base", "model"),
    "tools/common/stage/": common("base", "cache", "model", "settings"),
    "tools/common/cli/": COMMON,
    **dict.fromkeys(STAGES, COMMON),
    PIPELINE: (*common("base", "cache", "model", "geometry", "settings", "stage"), *STAGES, "source_hash.inc"),
    "tools/scenec/": (*COMMON, *STAGES),
    "tools/scenedump/": (*COMMON, "runtime/download/"),
    "tools/sceneview/": (*PUBLIC, MATHS, "runtime/gl/", "tools/common/", "shaders/", "font.inc"),
    "samples/": (*PUBLIC, "gl_window.h", "gl_own_shading.h", "game_input.h", "game_window.h"),
}

# A system header that only these may include.
CONFINED = {
    r"assimp/": ("tools/scenec/import/",),
    r"(unistd|fcntl|dirent|pthread|signal|poll|windows)\.h|sys/\w+\.h": ("tools/common/base/os_", "runtime/core/pack/map.c"),
    r"sys/platform/": ("runtime/core/pack/pack.c",),  # the processor's features, which is no system call
    r"stdio\.h|stb/|cjson/|xxhash|libqhull": ("tools/", "runtime/gl/", "samples/"),
    r"meshoptimizer|zstd": ("tools/", "runtime/download/codecs.c"),
}


def sources():
    for folder in "formats", "runtime", "tools", "samples":
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix in (".c", ".h", ".inc"):
                yield path.relative_to(ROOT).as_posix(), path.read_text()


class Layout(unittest.TestCase):
    def test_includes_point_one_way(self):
        wrong = []
        for name, text in sources():
            folder = next(folder for folder in ALLOWED if name.startswith(folder))
            wrong += [f"{name} includes {header}" for header in re.findall(r'^#include "(.+?)"', text, re.M)
                      if not header.startswith((folder, *ALLOWED[folder]))]
        self.assertEqual(wrong, [])

    def test_libraries_and_system_calls_stay_where_they_belong(self):
        self.assertEqual([f"{name} includes {header}" for name, text in sources()
                          for header in re.findall(r"^#include <(.+?)>", text, re.M)
                          for pattern, users in CONFINED.items()
                          if re.match(pattern, header) and not name.startswith(users)], [])

    def test_nothing_that_reaches_a_pack_depends_on_the_c_library(self):
        inexact = r"(?<![\w.>])(?:a?sin|a?cos|a?tan|atan2|tanh|exp2?|log|log2|log10|pow|cbrt|hypot|qsort)f?\("
        words = r'(?s)/\*.*?\*/|"(?:\\.|[^"\\\n])*"'
        self.assertEqual([f"{name} calls {call}" for name, text in sources()
                          if name.startswith(("runtime/core/", "tools/")) and not name.startswith("tools/sceneview/")
                          for call in re.findall(inexact, re.sub(words, "", text))], [])

    def test_every_file_opens_by_saying_its_job(self):
        self.assertEqual([name for name, text in sources() if not text.startswith("/* ")], [])

    def test_every_header_is_included(self):
        included = {PurePosixPath(header).name for _, text in sources() for header in re.findall(r'#include ["<](.+?)[">]', text)}
        self.assertEqual([name for name, _ in sources() if name[-1] == "h" and PurePosixPath(name).name not in included], [])

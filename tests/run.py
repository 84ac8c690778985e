"""Runs the unit programs and the end-to-end modules side by side, and sums up.

usage: run.py BUILD_FOLDER [WORD...]    WORD picks the test files whose names contain it.
"""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Outcome(NamedTuple):
    passed: int
    failed: int
    skipped: int


def count(pattern: str, text: str) -> int:
    return len(re.findall(pattern, text, re.MULTILINE))


def run_file(source: Path, build: Path) -> Outcome:
    environment = dict(os.environ, SCENEPACK_BUILD=str(build), PYTHONDONTWRITEBYTECODE="1",
                       OPENBLAS_NUM_THREADS="1")
    # GCC 12's LeakSanitizer now and then misreads the thread-local block of a driver, and crashes.
    environment["ASAN_OPTIONS"] = "intercept_tls_get_addr=0:" + os.environ.get("ASAN_OPTIONS", "")
    if source.suffix == ".c":
        command, folder = [str(build / "tests" / source.stem)], ROOT
    else:
        command, folder = [sys.executable, "-m", "unittest", "-v", source.stem], source.parent
    started = time.monotonic()
    done = subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, text=True,
                          errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    passed = count(r"^\[       OK \]|(^|\.\.\. )ok$", done.stdout)
    skipped = count(r"\.\.\. skipped ", done.stdout)
    sound = done.returncode == 0 and passed + skipped > 0
    failed = 0 if sound else max(count(r"^(FAIL|ERROR): |^\[  ERROR   \]", done.stdout), 1)
    line = (f"{'ok  ' if sound else 'FAIL'} {str(source.relative_to(ROOT)):44} {passed:3} tests "
            f"{time.monotonic() - started:5.1f} s")
    print(line if sound else f"{done.stdout}\n{line}", flush=True)
    return Outcome(passed, failed, skipped)


def main(build: str, *words: str) -> int:
    sources = sorted([*ROOT.glob("tests/e2e/test_*.py"), *ROOT.glob("tests/unit/test_*.c")])
    chosen = [path for path in sources if not words or any(word in path.name for word in words)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lambda path: run_file(path, Path(build).resolve()), chosen))
    total = Outcome(*(sum(outcome[i] for outcome in outcomes) for i in range(3)))
    print(f"{total.passed} passed, {total.failed} failed, {total.skipped} skipped")
    return 1 if total.failed or not total.passed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""Runs fuzzers side by side, from fresh seeds, and says what each did.

With --seconds, each explores for that long and adds to its corpus, which later runs carry on from.
Without, each replays its seeds and a fixed number of seeded mutations.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import seeds

REPLAY_RUNS = {"pack": 2000}
DEFAULT_REPLAY_RUNS = 10000
HANG_SECONDS = 60


def write_seeds(target: str, folder: Path, scenec: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if target == "pack":
        for scene in sorted(seeds.ROOT.glob("tests/golden/scenes/*.json")):
            subprocess.run([scenec, scene, "-o", folder / f"{scene.stem}.spk", "--quiet"], check=True)
        # The compiler no longer writes every layout that the runtime reads.
        shutil.copy(seeds.ROOT / "tests/golden/yard.spk", folder / "released.spk")
        # Only scenes that are too large for a seed have several chunks.
        shutil.copy(seeds.ROOT / "tests/golden/crag.spk", folder / "parents.spk")
    else:
        for number, data in enumerate(seeds.inputs(target)):
            (folder / str(number)).write_bytes(data)


def run(target: str, options: argparse.Namespace) -> bool:
    home = options.fuzz_build / "runs" / target
    write_seeds(target, home / "seeds", options.build / "bin/scenec")
    (home / "words").write_text(seeds.dictionary(target))
    if options.seconds:
        corpus, limits = home / "corpus", [f"-max_total_time={options.seconds}"]
    else:
        corpus, limits = home / "replay", ["-seed=1", f"-runs={REPLAY_RUNS.get(target, DEFAULT_REPLAY_RUNS)}"]
        shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir(exist_ok=True)
    if target == "pack":
        limits.append("-entropic=0")  # with so many features, that schedule takes half the time

    started = time.monotonic()
    with open(home / "log", "w") as log:
        fuzzer = subprocess.Popen(
            [options.fuzz_build / f"fuzz_{target}", corpus, home / "seeds", *limits, f"-dict={home}/words",
             f"-timeout={HANG_SECONDS}", f"-artifact_prefix={home}/", "-print_final_stats=1"],
            stderr=log, env={"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ})
        _, status, usage = os.wait4(fuzzer.pid, 0)
    said = (home / "log").read_text(errors="replace")
    runs = sum(map(int, re.findall(r"number_of_executed_units: (\d+)", said)))
    if status:
        print("\n".join(said.splitlines()[-80:]))
    print(f"{'FAIL' if status else 'ok  '} {target:12} {runs:10} runs {time.monotonic() - started:7.1f} s, "
          f"{usage.ru_utime + usage.ru_stime:7.1f} s of CPU", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds bin/scenec")
    parser.add_argument("fuzz_build", type=Path, help="the folder that holds the fuzzers")
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--seconds", type=int)
    options = parser.parse_args()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(lambda target: run(target, options), options.targets))) else 1


if __name__ == "__main__":
    sys.exit(main())

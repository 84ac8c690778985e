"""Runs the answering program on each golden pack, and compares what it says with the stored answers.

usage: compare.py NAME COMMAND...
"""

import math
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKS = sorted(ROOT.glob("tests/golden/*.spk"))

# Relative, or absolute near zero: room for a few last-place differences in sinf, expf and the like.
ROUNDING = 2e-5


def agree(got: str, wanted: str) -> bool:
    mark = " ~ " if " ~ " in wanted else " = "
    (label, _, numbers), (wanted_label, _, wanted_numbers) = got.partition(mark), wanted.partition(mark)
    within = ROUNDING if mark == " ~ " else 0
    return (label == wanted_label and len(numbers.split()) == len(wanted_numbers.split())
            and all(math.isclose(float(a), float(b), rel_tol=within, abs_tol=within)
                    for a, b in zip(numbers.split(), wanted_numbers.split())))


def differences(command: list[str]) -> list[str]:
    found = []
    for pack in PACKS:
        stored = pack.with_suffix(".txt")
        said = subprocess.run([*command, pack.relative_to(ROOT)], cwd=ROOT, stdout=subprocess.PIPE,
                              text=True, check=True).stdout
        lines = zip_longest(said.splitlines(), stored.read_text().splitlines(), fillvalue="")
        found += [f"{stored.relative_to(ROOT)}:{number}: got '{got}', wanted '{wanted}'"
                  for number, (got, wanted) in enumerate(lines, 1) if not agree(got, wanted)]
    return found


def main(name: str, *command: str) -> int:
    found = differences(list(command))
    print(*found[:20], f"{'FAIL' if found else 'ok  '} {name}: {len(PACKS)} packs, {len(found)} answers differ",
          sep="\n")
    return 1 if found or not PACKS else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

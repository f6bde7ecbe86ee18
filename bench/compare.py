#!/usr/bin/env python3
"""Times each benchmark on Bromo and on the HotSpot of the same JDK. Above 1, Bromo is the faster."""

import argparse
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BENCH = Path(__file__).resolve().parent
BROMO = BENCH.parent / "build/jdk"
HOTSPOT = (BROMO / "lib/modules").resolve().parent.parent
WARM = sorted(source.stem for source in (BENCH / "warm").glob("*.java"))
COLD = {
    "hello": ["Hello"],
    "javac": ["-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", "javac-output", str(BENCH / "Benchmark.java")],
}


def run(command: list[str], folder: str) -> tuple[str, float]:
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, text=True, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{done.stderr}{shlex.join(command)} ended with status {done.returncode}")
    return done.stdout, (time.perf_counter() - began) * 1000


def measure(java: list[str], name: str, folder: str) -> tuple[str, float]:
    """The answer, and the milliseconds of the whole process (cold) or of one warm round."""
    if name in COLD:
        return run([*java, *COLD[name]], folder)
    answer, milliseconds = run([*java, "Benchmark", name], folder)[0].splitlines()[-1].split()
    return answer, float(milliseconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join([*COLD, *WARM])} (default: all)")
    parser.add_argument("--with", dest="ours", default="", metavar="FLAGS", help="Bromo's flags, as --with=-Xint")
    parser.add_argument("--hotspot-with", dest="theirs", default="", metavar="FLAGS", help="HotSpot's flags")
    options = parser.parse_args()
    if unknown := set(options.names) - {*COLD, *WARM}:
        parser.error(f"no benchmark named {', '.join(sorted(unknown))}")

    sides = [[str(home / "bin/java"), *shlex.split(flags), "-cp", "."]
             for home, flags in ((BROMO, options.ours), (HOTSPOT, options.theirs))]
    ratios = {"cold": [], "warm": []}
    with tempfile.TemporaryDirectory() as folder:
        run([str(HOTSPOT / "bin/javac"), "-d", ".", *map(str, BENCH.rglob("*.java"))], folder)
        print(f"{'':18}{'Bromo ms':>10}{'HotSpot ms':>12}{'ratio':>8}")
        for name in options.names or [*COLD, *WARM]:
            kind = "cold" if name in COLD else "warm"
            turns = [[measure(java, name, folder) for java in sides] for _ in range(7 if name in COLD else 1)]
            if len(answers := {answer for turn in turns for answer, _ in turn}) > 1:
                sys.exit(f"{name}: the answers differ: {answers}")
            ours, theirs = (statistics.median(figure for _, figure in side) for side in zip(*turns))
            ratios[kind].append(theirs / ours)
            print(f"{kind} {name:13}{ours:10.1f}{theirs:12.1f}{theirs / ours:8.2f}", flush=True)
    for kind, values in ratios.items():
        if values:
            print(f"{kind + ' geometric mean':40}{statistics.geometric_mean(values):8.2f}")


if __name__ == "__main__":
    main()

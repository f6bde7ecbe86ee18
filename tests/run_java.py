#!/usr/bin/env python3
"""Runs the self-checking programs tests/java/AREA/Name.java, which may use the classes in tests/java.

Comment lines in a program say how:

  // RUN: FLAGS    one run for each such line; with none, one plain run
  // EXIT: N       the status to expect, if not 0
  // STDOUT: TEXT  text that the output must contain, and likewise STDERR

A Name.cc beside it is built as a JNI library, for System.loadLibrary("Name"). Each run starts in an empty
folder, and the property bromo.root names the checkout.
"""

import argparse
import contextlib
import hashlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTS = ROOT / "tests/java"
HOME = ROOT / "build/jdk"
STOCK_JDK = (HOME / "lib/modules").resolve().parent.parent


def directive(source: Path, word: str) -> list[str]:
    return re.findall(rf"^// {word}: *(.*)$", source.read_text(encoding="utf-8"), re.MULTILINE)


def flag_sets(source: Path) -> list[list[str]]:
    return [shlex.split(line) for line in directive(source, "RUN")] or [[]]


def classes_of(area: Path) -> Path:
    return ROOT / "build/java-tests" / area.name


def compile_area(area: Path) -> str:
    """Returns the compiler's complaints. The stock javac does the work, so that a faulty VM fails tests."""
    sources = sorted([*TESTS.glob("*.java"), *area.glob("*.java")])
    natives = sorted(area.glob("*.cc"))
    classes = classes_of(area)
    stamp = classes / hashlib.sha256(b"".join(map(Path.read_bytes, sources + natives))).hexdigest()
    if stamp.exists():
        return ""
    shutil.rmtree(classes, ignore_errors=True)
    needs = {flag for source in sources for flags in flag_sets(source) for flag in flags
             if flag.startswith(("--add-exports=", "--add-modules=", "--enable-preview"))}
    commands = [[STOCK_JDK / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-g", "-source", "25", *needs,
                 "-d", classes, *sources]]
    commands += [["clang++", "-std=c++20", "-shared", "-fPIC", "-Wall", "-Werror", f"-I{STOCK_JDK}/include",
                  f"-I{STOCK_JDK}/include/linux", native, "-o", classes / f"lib{native.stem}.so"]
                 for native in natives]
    for command in commands:
        done = subprocess.run(command, text=True, capture_output=True, check=False)
        if done.returncode:
            return done.stdout + done.stderr
    stamp.touch()
    return ""


def execute(command: list[str], limit: float) -> tuple[int | None, dict[str, str]]:
    """Returns the exit status, or None past the limit, and the output. Nothing started outlives the run."""
    with tempfile.TemporaryDirectory() as folder:
        streams = {name: Path(folder, name) for name in ("STDOUT", "STDERR")}
        Path(folder, "work").mkdir()
        with streams["STDOUT"].open("wb") as out, streams["STDERR"].open("wb") as err:
            child = subprocess.Popen(command, cwd=Path(folder, "work"), env={**os.environ, "LC_ALL": "C.UTF-8"},
                                     stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True)
        try:
            status = child.wait(limit)
        except subprocess.TimeoutExpired:
            status = None
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
        return status, {name: path.read_text(encoding="utf-8", errors="replace") for name, path in streams.items()}


def run(source: Path, flags: list[str], options: argparse.Namespace) -> list[str]:
    """Returns what is wrong with the run."""
    classes = str(classes_of(source.parent))
    command = [str(options.java.absolute()), *flags, f"-Dbromo.root={ROOT}", "-cp", classes]
    if source.with_suffix(".cc").exists():
        command += ["--enable-native-access=ALL-UNNAMED", f"-Djava.library.path={classes}"]
    command.append(source.stem)
    status, output = execute(command, options.limit)

    faults = [f"{stream} lacks {text!r}" for stream in output for text in directive(source, stream)
              if text not in output[stream]]
    expected = int((directive(source, "EXIT") or [0])[0])
    if status != expected:
        faults.append(f"no answer in {options.limit} s" if status is None else f"exit status {status}, not {expected}")
    if faults:
        faults += [*output["STDOUT"].splitlines()[-10:], *output["STDERR"].splitlines()[:30], shlex.join(command)]
    return faults


def select(names: list[str]) -> list[Path]:
    found = []
    for name in names or ["*"]:
        name = name.removeprefix("tests/java/").removesuffix(".java").rstrip("/")
        found += sorted(TESTS.glob(f"{name}.java" if "/" in name else f"{name}/*.java")) or sys.exit(f"no test {name}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="AREA or AREA/Name (default: all)")
    parser.add_argument("--java", type=Path, default=HOME / "bin/java", help="the launcher to test")
    parser.add_argument("--with", dest="extra", default="", metavar="FLAGS", help="more flags, as --with=-Xint")
    parser.add_argument("--limit", type=float, default=120, help="seconds for one run")
    options = parser.parse_args()

    sources = select(options.names)
    areas = sorted({source.parent for source in sources})
    runs = [(source, shlex.split(options.extra) + flags) for source in sources for flags in flag_sets(source)]
    failed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        errors = dict(zip(areas, pool.map(compile_area, areas)))
        print("".join(errors.values()), end="")
        results = pool.map(lambda each: ["does not compile"] if errors[each[0].parent] else run(*each, options), runs)
        for (source, flags), faults in zip(runs, results):
            print("FAIL" if faults else "ok  ", f"{source.parent.name}/{source.stem}", *flags)
            print("".join(f"     {line}\n" for line in faults), end="", flush=True)
            failed += bool(faults)
    print(f"{len(runs) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())

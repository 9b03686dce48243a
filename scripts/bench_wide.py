#!/usr/bin/env python3
"""Grow generated inputs tenfold in each dimension, and show how CPU time and peak memory grow.

Each input runs once for each report format, on one core. Compiling Solidity is left out: a project is
built first, and solc's answers are kept. A wrong verdict, or none, gives exit status 1.
"""
import argparse
import hashlib
import os
import pty
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import growth

SOLC = Path(__file__).resolve().parent.parent / ".deps" / "bin" / "solc"
FORMATS: dict[str, list[str]] = {
    "terminal": [], "json": ["--json"], "junit": ["--junit=report"], "sarif": ["--sarif=report"],
    "lcov": ["--lcov=report"], "html": ["--html=report"]}
FEWER_FORMATS: dict[str, list[str]] = {"list": ["json"], "view": []}
REMEMBERING_SOLC = """#!/bin/sh
[ "$1" = --standard-json ] || exec "$REAL_SOLC" "$@"
cat >question
answer=answer-$(cksum <question | tr ' ' -)
[ -e "$answer" ] || { "$REAL_SOLC" "$@" <question >draft && mv draft "$answer"; }
exec cat "$answer"
"""


@dataclass
class Cost:
    seconds: float
    megabytes: float
    status: int


def start_at_terminal(command: list[str], folder: Path, keys: str) -> subprocess.Popen[bytes]:
    """Returns when the command has left the terminal, with all that it drew in `output`."""
    ours, theirs = pty.openpty()
    child = subprocess.Popen(command, cwd=folder, stdin=theirs, stdout=theirs, env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    with open(ours, "r+b", buffering=0) as terminal, open(folder / "output", "wb") as output, suppress(OSError):
        output.write(terminal.read(1))
        terminal.write(keys.encode())
        shutil.copyfileobj(terminal, output)
    return child


def measure(command: list[str], folder: Path, keys: str = "") -> Cost:
    """The CPU time of all the command's processes, and the peak memory of the largest."""
    # A process starts with its parent's peak, so a small parent comes between.
    timed = ["time", "--quiet", "--format=%M", "--output=peak", *command]
    if keys:
        child = start_at_terminal(timed, folder, keys)
    else:
        with open(folder / "output", "wb") as output:
            child = subprocess.Popen(timed, cwd=folder, stdout=output, stderr=output)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return Cost(usage.ru_utime + usage.ru_stime, int((folder / "peak").read_text()) / 1024, child.returncode)


def prepare(assay: str, job: growth.Job, out: Path) -> Path:
    """The job's folder, which later runs find compiled."""
    folder = out / hashlib.sha256(repr(job.files).encode()).hexdigest()[:12]
    if not (folder / "ready").exists():
        for name, text in job.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        words = [word for word in [*job.before, job.arguments][0] if word not in ("list", "--no-build")]
        if measure([assay, "list", *words], folder).status == 0:
            (folder / "ready").touch()
    for number, words in enumerate(job.before):
        with open(folder / f"{number}.json", "wb") as output:
            subprocess.run([assay, *words, "--jobs=1"], cwd=folder, stdout=output, check=False)
    return folder


def run(job: growth.Job, options: argparse.Namespace) -> tuple[dict[str, Cost], str]:
    """The cost in each format, and what went wrong, if anything."""
    folder = prepare(options.assay, job, options.out)
    command = [options.assay, *job.arguments]
    if not job.before:
        command += ["--no-cache", "--jobs=1", f"--timeout={options.timeout}"]
    costs = {"terminal": measure(command, folder, job.keys)}
    output = (folder / "output").read_text()
    last = output.strip().rpartition("\n")[2]
    if not (job.tally in output if job.keys else last.startswith(job.tally + " in " * ("list" not in job.arguments))):
        return costs, f"expected {job.tally}, not `{last}`, in {folder}"
    for name in FEWER_FORMATS.get(job.arguments[0], options.formats):
        costs[name] = costs.get(name) or measure(command + FORMATS[name], folder)
        if costs[name].status != costs["terminal"].status:
            return costs, f"exit status {costs[name].status} with {name}, in {folder}"
    return costs, ""


def row(dimension: growth.Dimension, small: dict[str, Cost], large: dict[str, Cost]) -> str:
    def pair(name: str) -> str:
        before, after = small[name].seconds, large[name].seconds
        return f"{before:.2f} → {after:.2f} | {after / before:.1f}"
    dearest = max(small.keys() & large.keys(), key=lambda name: large[name].seconds)
    memory = [max(cost.megabytes for cost in costs.values()) for costs in (small, large)]
    return (f"| {dimension.name} | {10 * dimension.size:,} | {pair('terminal')} | {dearest} | {pair(dearest)} "
            f"| {memory[0]:.0f} → {memory[1]:.0f} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assay", default="build/assay", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--out", default="build/bench-wide", type=lambda path: Path(path).resolve())
    parser.add_argument("--match", default="", help="only the dimensions whose names contain a match")
    parser.add_argument("--formats", nargs="*", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--timeout", type=int, default=60, help="seconds for one property")
    options = parser.parse_args()
    wrapper = options.out / "bin" / "solc"
    wrapper.parent.mkdir(parents=True, exist_ok=True)
    wrapper.write_text(REMEMBERING_SOLC)
    wrapper.chmod(0o755)
    os.environ.update(PATH=f"{wrapper.parent}:{os.environ['PATH']}", REAL_SOLC=str(SOLC), FOUNDRY_SOLC=str(SOLC))

    print("| dimension | grown to | CPU s, terminal | × | dearest format | its CPU s | × | peak MB |\n" + "| --- " * 8 + "|")
    failed = False
    for dimension in growth.DIMENSIONS:
        if not re.search(options.match, dimension.name):
            continue
        (small, first), (large, second) = (run(dimension.make(dimension.size * k), options) for k in (1, 10))
        print(row(dimension, small, large), flush=True)
        if first or second:
            print(f"{dimension.name}: {first or second}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

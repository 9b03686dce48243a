#!/usr/bin/env python3
"""Hunt false proofs: run assay on random properties that are false by construction.

Batches take the compiler's pipelines in turn. `proved` or `vacuous` is a fault, and so is a crash, or a
counterexample that `forge test` does not confirm.
"""
import argparse
import collections
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import planted
import planted_loops

TOOLS = Path(__file__).resolve().parent.parent / ".deps" / "bin"
PIPELINES = ("optimizer = true", "optimizer = true\nvia_ir = true", "optimizer = false")
# The settings that assay builds with, so that Forge finds nothing to compile again.
SETTINGS = 'libs = []\nextra_output = ["storageLayout"]\ndynamic_test_linking = false'


def write_project(folder: Path, seeds: range, pipeline: str) -> None:
    (folder / "test").mkdir(parents=True, exist_ok=True)
    (folder / "foundry.toml").write_text(f"[profile.default]\n{pipeline}\n{SETTINGS}\n")
    (folder / "test" / "Shared.sol").write_text(planted.SHARED)
    for seed in seeds:
        (folder / "test" / f"Case{seed}.t.sol").write_text(planted.source(seed))


def calls_by_name(emitted: Path) -> dict[str, str]:
    """The calldata in the emitted tests, under the names by which `confirm` asks for it.

    Passing it as data spares compiling each contract once more for each of its counterexamples.
    """
    calls = collections.defaultdict(list)
    for text in map(Path.read_text, emitted.glob("Replay_*")):
        name = re.findall(r"counterexample to (\w+\.invariant\w+|\w+)", text)[0]
        for data, selector in re.findall(r'last = .*?(?:hex"(\w*)"|uint32\((\d+)\))', text):
            calls[name].append(f"0x{int(selector):08x}" if selector else f"0x{data}")
    return {name: ",".join(data) for name, data in calls.items()}


def unconfirmed(folder: Path, violated: int) -> list[str]:
    if len(list((folder / "emitted").glob("Replay_*"))) != violated:
        return ["a counterexample has no emitted test"]
    env = {"FOUNDRY_SOLC": str(TOOLS / "solc"), **os.environ, **calls_by_name(folder / "emitted"),
           "PATH": f"{os.environ['PATH']}:{TOOLS}"}
    run = subprocess.run(["forge", "test", "--json", "--match-test", "^test_confirm"], cwd=folder, env=env,
                         text=True, capture_output=True, check=False)
    if not run.stdout.startswith("{"):
        sys.exit(f"forge could not run the counterexamples:\n{run.stdout}{run.stderr}")
    return [f"{suite}.{name}: {test['reason']}" for suite, found in json.loads(run.stdout).items()
            for name, test in found["test_results"].items() if test["status"] != "Success"]


def verify(arguments: list[str], options: argparse.Namespace, counts: collections.Counter[str]) -> list[str]:
    """Return the faults, and count the verdicts."""
    command = [options.assay, *arguments, "--json", "--no-cache", f"--jobs={options.jobs}",
               f"--timeout={options.timeout}"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    if "error" in report:
        return [report["error"]]
    counts.update(result["verdict"] for result in report["results"])
    return [f"{result['name']}: {result['verdict']}" for result in report["results"]
            if result["verdict"] in ("proved", "vacuous") or result.get("reason", {}).get("kind") == "crash"]


def hunt_tests(folder: Path, seeds: range, pipeline: str, options: argparse.Namespace,
               counts: collections.Counter[str]) -> list[str]:
    write_project(folder, seeds, pipeline)
    earlier = counts["violated"]
    faults = verify(["test", str(folder), f"--emit-tests={folder / 'emitted'}"], options, counts)
    return faults + unconfirmed(folder, counts["violated"] - earlier)


def hunt_loops(folder: Path, seeds: range, options: argparse.Namespace,
               counts: collections.Counter[str]) -> list[str]:
    faults = []
    for seed in seeds:
        (folder / str(seed)).mkdir(parents=True, exist_ok=True)
        arguments = planted_loops.WRITERS[options.command](folder / str(seed), seed)
        faults += [f"seed {seed}: {fault}" for fault in verify(arguments, options, counts)]
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assay", default="build/assay")
    parser.add_argument("--command", choices=["test", *planted_loops.WRITERS], default="test")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=100,
                        help=f"for `test`, each gives {planted.PROPERTIES} properties")
    parser.add_argument("--batch", type=int, default=10, help="seeds in one project")
    parser.add_argument("--timeout", type=float, default=1, help="seconds for one property")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the projects here")
    options = parser.parse_args()
    counts: collections.Counter[str] = collections.Counter()
    faults: list[str] = []
    end = options.first + options.seeds
    for batch, start in enumerate(range(options.first, end, options.batch)):
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)).resolve() / str(start)
            seeds = range(start, min(start + options.batch, end))
            found = (hunt_tests(folder, seeds, PIPELINES[batch % len(PIPELINES)], options, counts)
                     if options.command == "test" else hunt_loops(folder, seeds, options, counts))
        faults += found
        print(*found, f"{counts.total()} properties: {dict(counts)}", sep="\n", flush=True)
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()

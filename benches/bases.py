"""Settles some bases in parts, sets their rates beside bench's, verifies a sample on the CPU, and prints the report.

The largest base goes first, since the aim is for its rate. Run again on the same folder, it goes on from where it was.
Options that choose devices, such as --device=1, go to the searches and to bench. It exits with 1 if a command fails.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

FLOOR = 0.95
# Below this, bench has no mid-out search to measure.
FIRST_TIMED_BASE = 40
# Each is from another random slice.
BENCH_ROUNDS = 3
# Bench neither pauses nor gives way, and a pause here would be a silent wait.
LIKE_BENCH = ["--pause-on-battery=false", "--priority=normal"]

parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
parser.add_argument("program", type=Path)
parser.add_argument("folder", type=Path, help="for the parts, the second search and report.txt")
parser.add_argument("--first", type=int, default=2, help="base (2)")
parser.add_argument("--last", type=int, default=52, help="base (52)")
parser.add_argument("--parts", type=int, default=4, help="in each base (4)")
parser.add_argument("--sample", type=int, default=10, help="pieces of each base that are searched again (10)")
options, device_options = parser.parse_known_args()
parts = options.folder / "parts"
second = options.folder / "second"


def run(*words):
    command = [str(word) for word in (options.program.resolve(), *words, "--data", options.folder / "data")]
    ending = subprocess.run(command, capture_output=True, encoding="utf-8")
    if ending.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with {ending.returncode}:\n{ending.stdout[-4000:]}{ending.stderr}")
    return ending.stdout


def search(base):
    """Gives the seconds that all its parts took, and how many numbers were searched in them."""
    seconds = 0
    searched = 0
    for index in range(1, options.parts + 1):
        part = f"--part={index}/{options.parts}"
        began = time.monotonic()
        output = run("base", "search", base, part, "--out", parts, "--json", *LIKE_BENCH, *device_options)
        seconds += time.monotonic() - began
        statuses = [event for event in map(json.loads, output.splitlines()) if event["event"] == "status"]
        searched += int(statuses[-1]["searched"]) if statuses else 0
    return seconds, searched


def bench(base):
    """Gives the round with the median rate."""
    words = ["bench", "nice-midout", f"--base={base}", "--seconds=1", "--json", *device_options]
    rounds = [json.loads(run(*words)) for _ in range(BENCH_ROUNDS)]
    return sorted(rounds, key=lambda result: result["rate"])[BENCH_ROUNDS // 2]


def settle(row):
    """Gives the share of bench's rate that the base kept, or None if it was not timed."""
    base = row["base"]
    is_timed = base >= FIRST_TIMED_BASE and row["method"].startswith("midout")
    # Bench goes first, so it is the one that compiles the kernels and chooses among them.
    reference = bench(base) if is_timed else None
    estimate = json.loads(run("base", "list", base, "--json", *device_options))[0]["seconds"] if is_timed else None
    seconds, searched = search(base)
    line = f"Base {base}: {seconds:.1f} s"
    share = None
    if is_timed and searched < int(row["size"]):
        line += ", not timed, since the folder had some of it already"
    elif is_timed:
        rate = int(row["size"]) / seconds
        share = rate / reference["rate"]
        device = "{device} ({backend}, {kernel})".format(**reference)
        line += f", {rate:.2e}/s, which is {share:.1%} of bench's {reference['rate']:.2e}/s on {device}"
        line += f". The list's time was {estimate:.1f} s"
    print(line, flush=True)
    return share


def main():
    rows = json.loads(run("base", "list", *range(options.first, options.last + 1), "--untimed", "--json"))
    largest, *others = reversed(rows)
    share = settle(largest)
    if share is None:
        verdict = f"Base {options.last} was not timed, so there is no figure to set beside the aim of {FLOOR:.0%}."
    else:
        outcome = "meets" if share >= FLOOR else "MISSES"
        verdict = f"Base {options.last} kept {share:.1%} of bench's rate, which {outcome} the aim of {FLOOR:.0%}."
    print(verdict, flush=True)
    for row in others:
        settle(row)
    print(run("base", "verify", parts, f"--sample={options.sample}", "--backend=cpu", "--out", second), flush=True)
    report = run("base", "report", *(folder for folder in (parts, second) if folder.exists()))
    (options.folder / "report.txt").write_text(report, encoding="utf-8")
    print(f"{report}\nThe files are in {options.folder}.\n{verdict}")


main()

"""Measures the search beside SPIN and Rumur. docs/performance.md explains the tables."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MODEL_STATES = 3_822_180
SHOP = "corpus/examples/shop.yaml"
WORLDS = {
    "shop": [SHOP],
    "alike": ["corpus/bench/alike.yaml"],
    "preemption": ["corpus/bench/preemption.yaml"],
}
DEEPER = {
    "shop, 3 changes": [SHOP, "--changes", "3"],
    "shop, two pending pods": [SHOP, "corpus/bench/second-pod.yaml"],
}


@dataclass
class Measure:
    states: int
    seconds: float
    peak_bytes: float

    @property
    def speed(self) -> float:
        return self.states / self.seconds

    def cells(self) -> list[str]:
        return [f"{self.states:,}", f"{self.seconds:.2f}", f"{self.speed:,.0f}",
                f"{self.peak_bytes / self.states:.0f}"]


def measure(command: Sequence[str], states_in: Callable[[str], int], runs: int) -> Measure:
    """The medians of wall time and of peak resident memory, for the whole process."""
    samples = []
    for _ in range(runs):
        started = time.perf_counter()
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            usage = os.wait4(process.pid, 0)[2]
            seconds = time.perf_counter() - started
        samples.append(Measure(states_in(output), seconds, usage.ru_maxrss * 1024))
    if len({sample.states for sample in samples}) > 1:
        sys.exit(f"{command[0]} counts differently from run to run")
    return Measure(samples[0].states, statistics.median(sample.seconds for sample in samples),
                   statistics.median(sample.peak_bytes for sample in samples))


def whole_model(pattern: str) -> Callable[[str], int]:
    def states_in(output: str) -> int:
        count = re.search(pattern, output)
        if count is None or int(count[1]) != MODEL_STATES:
            sys.exit(f"a checker did not find all {MODEL_STATES} states:\n{output}")
        return MODEL_STATES
    return states_in


def states_of_check(output: str) -> int:
    stats = json.loads(output)["stats"]
    if not stats["complete"]:
        sys.exit("a check did not complete")
    return int(stats["states"])


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


class Bench:
    def __init__(self, build: Path, scratch: Path, runs: int) -> None:
        self.build = build
        self.scratch = scratch
        self.runs = runs
        self.make("spin", "-a", str(HERE / "queue.pml"))
        spins = []
        for order in ("-UBFS", "-DBFS"):
            self.make("cc", "-O2", "-w", "-DSAFETY", "-DNOREDUCE", order, "-o", "pan", "pan.c")
            spins.append(measure([str(scratch / "pan"), "-w24", "-m1000000"],
                                 whole_model(r"(\d+) states, stored"), runs))
        self.spin = min(spins, key=lambda one: one.seconds)

    def make(self, *command: str) -> None:
        subprocess.run(command, cwd=self.scratch, check=True, stdout=subprocess.DEVNULL)

    def report(self, name: str, result: Measure, *more: str) -> None:
        row(name, *result.cells(), f"{result.speed / self.spin.speed:.1f}", *more)

    def check(self, *arguments: str) -> Measure:
        command = [str(self.build / "schedcheck"), "check", "--json", *arguments]
        return measure(command, states_of_check, self.runs)

    def model(self) -> None:
        heading("Checker", "States", "Seconds", "States/s", "Bytes/state", "Times SPIN")
        self.report("SPIN", self.spin)
        for threads in ("1", "2"):
            self.make("rumur", "--threads", threads, "--deadlock-detection", "off",
                      "--symmetry-reduction", "off", "--output", "rumur.c", str(HERE / "queue.m"))
            self.make("cc", "-std=c11", "-O3", "-march=native", "-o", "rumur", "rumur.c",
                      "-lpthread", "-latomic")
            self.report(f"Rumur, --threads {threads}",
                        measure([str(self.scratch / "rumur")],
                                whole_model(r"(\d+) states, \d+ rules fired"), self.runs))
        for threads in ("1", "2"):
            self.report(f"schedcheck, --threads {threads}",
                        measure([str(self.build / "bench-queue-model"), "--threads", threads],
                                whole_model(r'"states": (\d+), "transitions": 22270010'),
                                self.runs))

    def worlds(self) -> None:
        heading("World", "States", "Seconds", "States/s", "Bytes/state", "Times SPIN",
                "On one thread, s", "Reduced states", "Factor", "Reduced, s")
        for name, files in WORLDS.items():
            whole = self.check(*files, "--threads", "2", "--no-reductions")
            alone = self.check(*files, "--threads", "1", "--no-reductions")
            reduced = self.check(*files, "--threads", "2")
            self.report(name, whole, f"{alone.seconds:.2f}", f"{reduced.states:,}",
                        f"{whole.states / reduced.states:.1f}", f"{reduced.seconds:.2f}")

    def deeper(self) -> None:
        heading("Check", "States", "Seconds", "States/s", "Bytes/state", "Times SPIN")
        for name, arguments in DEEPER.items():
            self.report(name, self.check(*arguments, "--threads", "2"))


def main() -> None:
    tables = {"model": Bench.model, "worlds": Bench.worlds, "deeper": Bench.deeper}
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--only", action="append", choices=tables, help="one of the tables")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(ROOT / "build", Path(scratch), arguments.runs)
        for name in arguments.only or tables:
            tables[name](bench)


if __name__ == "__main__":
    main()

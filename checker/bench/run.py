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
    "shop, two pending pods": [SHOP, "corpus/bench/second-pod.yaml"],
    "alike, 1 change, no reductions": [*WORLDS["alike"], "--changes", "1", "--no-reductions"],
}
SPEED = {
    "shop, 3 changes": [SHOP, "--changes", "3"],
    "three replicas": ["corpus/bench/three-replicas.yaml"],
    "three full nodes, 1 change": ["corpus/bench/three-full-nodes.json", "--changes", "1"],
    "three full nodes": ["corpus/bench/three-full-nodes.json"],
    "two preemptors": ["corpus/bench/two-preemptors.yaml"],
    "two gangs": ["corpus/bench/two-gangs.yaml"],
}
COLUMNS = ("States", "Seconds", "States/s", "Bytes/state", "Times SPIN")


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


@dataclass
class Job:
    command: Sequence[str]
    states_in: Callable[[str], int]

    def run(self) -> Measure:
        started = time.perf_counter()
        with subprocess.Popen(self.command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            usage = os.wait4(process.pid, 0)[2]
            seconds = time.perf_counter() - started
        return Measure(self.states_in(output), seconds, usage.ru_maxrss * 1024)


def measure(jobs: Sequence[Job], runs: int) -> list[Measure]:
    """Returns each job's median wall time and median peak resident memory.

    The jobs take turns, so that a period in which the machine is slow affects all of them.
    """
    rounds = [[job.run() for job in jobs] for _ in range(runs)]
    medians = []
    for job, samples in zip(jobs, zip(*rounds)):
        if len({sample.states for sample in samples}) > 1:
            sys.exit(f"{job.command[0]} counts differently from run to run")
        medians.append(Measure(samples[0].states,
                               statistics.median(sample.seconds for sample in samples),
                               statistics.median(sample.peak_bytes for sample in samples)))
    return medians


def whole_model(pattern: str) -> Callable[[str], int]:
    """Returns a reader of a checker's state count, which exits unless the count is complete."""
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


def states_if_planted_bug_is_found(output: str) -> int:
    if not any("B13" in one["defects"] and "ledger" in one["replayedFor"]
               for one in json.loads(output)["findings"]):
        sys.exit("the planted lost wake-up was not found")
    return states_of_check(output)


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


class Bench:
    def __init__(self, build: Path, scratch: Path, runs: int, other: Path | None) -> None:
        self.build = build
        self.other = other
        self.scratch = scratch
        self.runs = runs
        self.spin: Measure | None = None

    def make(self, *command: str) -> None:
        subprocess.run(command, cwd=self.scratch, check=True, stdout=subprocess.DEVNULL)

    def beside_spin(self, jobs: Sequence[Job]) -> list[Measure]:
        """Measures the jobs and, on the first call, SPIN as the baseline.

        SPIN runs both depth-first and breadth-first, and the faster of the two counts.
        """
        if self.spin is not None:
            return measure(jobs, self.runs)
        self.make("spin", "-a", str(HERE / "queue.pml"))
        spins = []
        for order in ("-UBFS", "-DBFS"):
            self.make("cc", "-O2", "-w", "-DSAFETY", "-DNOREDUCE", order, "-o", "pan" + order,
                      "pan.c")
            spins.append(Job([str(self.scratch / ("pan" + order)), "-w24", "-m1000000"],
                             whole_model(r"(\d+) states, stored")))
        results = measure([*spins, *jobs], self.runs)
        self.spin = min(results[:2], key=lambda one: one.seconds)
        return results[2:]

    def report(self, name: str, result: Measure, *more: str) -> None:
        assert self.spin is not None
        row(name, *result.cells(), f"{result.speed / self.spin.speed:.1f}", *more)

    def check(self, *arguments: str) -> Job:
        return Job([str(self.build / "schedcheck"), "check", "--release", "1.34", "--json",
                    "--all-findings", "--time-limit", "3600", *arguments], states_of_check)

    def model(self) -> None:
        jobs = {}
        for threads in ("1", "2"):
            self.make("rumur", "--threads", threads, "--deadlock-detection", "off",
                      "--symmetry-reduction", "off", "--output", "rumur.c", str(HERE / "queue.m"))
            self.make("cc", "-std=c11", "-O3", "-march=native", "-o", "rumur" + threads, "rumur.c",
                      "-lpthread", "-latomic")
            jobs[f"Rumur, --threads {threads}"] = Job(
                [str(self.scratch / ("rumur" + threads))],
                whole_model(r"(\d+) states, \d+ rules fired"))
        for threads in ("1", "2"):
            jobs[f"schedcheck, --threads {threads}"] = Job(
                [str(self.build / "bench-queue-model"), "--threads", threads],
                whole_model(r'"states": (\d+), "transitions": 22270010'))
        results = self.beside_spin(list(jobs.values()))
        heading("Checker", *COLUMNS)
        for name, result in zip(["SPIN", *jobs], [self.spin, *results]):
            assert result is not None
            self.report(name, result)

    def worlds(self) -> None:
        ways = (["--threads", "2", "--no-reductions"], ["--threads", "1", "--no-reductions"],
                ["--threads", "2"])
        results = iter(self.beside_spin(
            [self.check(*files, *way) for files in WORLDS.values() for way in ways]))
        heading("World", *COLUMNS, "On one thread, s", "Reduced states", "Factor", "Reduced, s")
        for name, whole, alone, reduced in zip(WORLDS, results, results, results):
            self.report(name, whole, f"{alone.seconds:.2f}", f"{reduced.states:,}",
                        f"{whole.states / reduced.states:.1f}", f"{reduced.seconds:.2f}")

    def deeper(self) -> None:
        results = self.beside_spin([self.check(*one, "--threads", "2") for one in DEEPER.values()])
        heading("Check", *COLUMNS)
        for name, result in zip(DEEPER, results):
            self.report(name, result)

    def speed(self) -> None:
        """Times checks with the default time limit, which some of them do not finish within."""
        programs = [self.build / "schedcheck", *([self.other] if self.other else [])]
        heading("Check", *(f"{title}, {one}" for one in ("this build", "other")[:len(programs)]
                           for title in ("States", "Seconds", "Changes completed", "Defects")))
        for name, arguments in SPEED.items():
            cells = []
            for program in programs:
                started = time.perf_counter()
                # Version 0.1.0 has no such flag, and counts every finding anyway.
                flags = ["--all-findings"] if program == programs[0] else []
                report = json.loads(subprocess.run(
                    [program, "check", "--release", "1.34", "--json", *flags, *arguments], cwd=ROOT,
                    stdout=subprocess.PIPE, check=False).stdout)
                defects = {one for finding in report["findings"] for one in finding["defects"]}
                cells += [f"{report['stats']['states']:,}", f"{time.perf_counter() - started:.1f}",
                          str(report["bounds"]["completedChanges"]), " ".join(sorted(defects))]
            row(name, *cells)

    def dumps(self) -> None:
        heading("Dump", "MB", "Seconds", "Peak MiB", "Reading and slicing, s")
        for nodes, form in (("50", "JSON"), ("500", "JSON"), ("50", "YAML"), ("500", "YAML"),
                            ("500", "lean JSON"), ("5000", "lean JSON")):
            path = self.scratch / ("dump.yaml" if form == "YAML" else "dump.json")
            flags = {"YAML": ["--yaml"], "lean JSON": ["--lean"]}.get(form, [])
            with path.open("w") as file:
                subprocess.run([sys.executable, HERE / "make_dump.py", "--nodes", nodes, *flags],
                               stdout=file, check=True)
            whole = self.check(str(path), "--threads", "2")
            whole.states_in = states_if_planted_bug_is_found
            checked, sliced = measure([whole, self.check(str(path), "--changes", "0")], self.runs)
            row(f"{nodes} nodes, {form}", f"{path.stat().st_size / 1e6:.0f}",
                f"{checked.seconds:.1f}", f"{checked.peak_bytes / 2**20:.0f}",
                f"{sliced.seconds:.1f}")


def main() -> None:
    tables = {"model": Bench.model, "worlds": Bench.worlds, "deeper": Bench.deeper,
              "speed": Bench.speed, "dumps": Bench.dumps}
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--only", action="append", choices=tables, help="one of the tables")
    parser.add_argument("--against", type=lambda path: Path(path).resolve(), metavar="PROGRAM",
                        help="another build of schedcheck, for the table `speed`")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(ROOT / "build", Path(scratch), arguments.runs, arguments.against)
        for name in arguments.only or tables:
            tables[name](bench)


if __name__ == "__main__":
    main()

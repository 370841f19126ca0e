"""What the stages share: the tree's adapter, the release that it is compared with, the report."""

import json
import re
import shlex
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from build import GO_MODULE
from program import Json, Schedcheck
from release import Release
from report import SCENARIO_FILE, Fault, Report

ROOT = Path(__file__).resolve().parents[2]
# An answer takes milliseconds, but a busy machine must not make the run inconclusive.
TIMEOUT = "--timeout=60"


@dataclass
class Comparison:
    schedcheck: Schedcheck
    tree: Path
    adapter: Path
    # The in-tree plugins that the adapter serves and schedcheck has a file for.
    plugins: list[str]
    release: Release
    report: Report
    # The release's defects that no case of the corpus can show on this adapter.
    untested_defects: list[str] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def adapter_flag(self, *plugins: str) -> str:
        return "--adapter=" + shlex.join([str(self.adapter), *plugins])

    def reference_flag(self, release: Release) -> str:
        return "--adapter=" + self.schedcheck.command("serve", *release.flags())

    def count(self, what: str, number: int) -> None:
        with self.lock:
            self.report.counts[what] += number

    def add_fault(self, stage: str, subject: str, summary: str, scenario: Json | None,
                  words: list[str]) -> None:
        """`words` are the arguments of schedcheck that show the fault again."""
        command = [str(self.schedcheck.path), *words]
        self.report.faults.append(Fault(stage, subject, summary, scenario, command))

    def add_failed_case(self, stage: str, name: str, summary: str, scenario: Json) -> None:
        self.add_fault(stage, name, summary, scenario,
                       ["conform", SCENARIO_FILE, self.adapter_flag()])

    def run_on_reference(self, scenario: Json, release: Release) -> Json:
        with file_of(scenario) as file:
            report = self.schedcheck.report("conform", file, self.reference_flag(release), TIMEOUT)
        result: Json = report["results"][0]
        return result

    def panic_of(self, result: Json) -> str | None:
        """The panic that ended a case, if it came from the tree's code and not the adapter's."""
        panic = re.search(r"(?m)^(?:panic|fatal error): .*", result.get("log", ""))
        if panic:
            for file, line in re.findall(r"(?m)^\t(/.*\.go):(\d+)", panic.string[panic.end():]):
                if Path(file).is_relative_to(self.tree):
                    return f"{panic[0]}, at {Path(file).relative_to(self.tree)}:{line}"
                if Path(file).is_relative_to(GO_MODULE):
                    break
        return None


@contextmanager
def file_of(scenario: Json) -> Iterator[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(scenario, file)
        file.flush()
        yield file.name


def failing_step(result: Json) -> float:
    """The number of the step at which a case failed, or infinity if it did not fail."""
    if result["outcome"] != "fail":
        return float("inf")
    step = re.match(r"step (\d+)", result["reason"])
    return int(step[1]) if step else 0

"""Measures how many one-line mistakes in Kubernetes' scheduler `./dev verify` catches.

It copies the module k8s.io/kubernetes, applies each mutant in turn, and runs verify on the copy. It
saves each outcome at once, and a later run with the same version continues from there. It exits
with 0 if verify catches at least 90% of the mutants that are not set aside, and otherwise with 1.
"""

import argparse
import json
import shutil
import signal
import subprocess
import sys
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

from mutation import AREAS, Mutant, all_mutants, shuffled_by_area
from program import Json

HERE = Path(__file__).resolve().parent
TARGET_PERCENT = 90
OUTCOMES = {0: "survived", 1: "caught", 2: "does not compile", 3: "inconclusive"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev mutants", description=__doc__)
    add = parser.add_argument
    add("version", metavar="VERSION", nargs="?", default="1.37.3", help="the release (1.37.3)")
    add("--count", metavar="N", type=int, default=40, help="the number of mutants (40)")
    add("--seed", metavar="N", type=int, default=1, help="which mutants are drawn (1)")
    add("--retry", action="store_true", help="run again those that were not caught")
    add("--schedcheck", type=Path, required=True, help=argparse.SUPPRESS)
    add("--work", type=Path, required=True, help=argparse.SUPPRESS)
    return parser.parse_args()


def download(version: str) -> Path:
    module = subprocess.run(["go", "mod", "download", "-json", f"k8s.io/kubernetes@v{version}"],
                            cwd="/", stdout=subprocess.PIPE, text=True)
    if module.returncode != 0:
        raise RuntimeError(f"cannot download Kubernetes {version}: {module.stdout}")
    return Path(json.loads(module.stdout)["Dir"])


class Experiment:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.original = download(arguments.version)
        self.copy: Path = arguments.work / f"kubernetes-{arguments.version}"
        self.log: Path = arguments.work / f"mutants-{arguments.version}.json"
        self.results: dict[str, Json] = (
            json.loads(self.log.read_text()) if self.log.exists() else {})
        # Copying anew undoes the mutant of a run that was killed.
        for file in filter(Path.is_file, self.original.rglob("*")):
            target = self.copy / file.relative_to(self.original)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)

    def verify(self) -> Json:
        command = [sys.executable, "-B", HERE / "verify.py", self.copy, self.arguments.version,
                   "--fail-fast", "--json", f"--schedcheck={self.arguments.schedcheck}",
                   f"--work={self.arguments.work}"]
        with subprocess.Popen(command, text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as run:
            try:
                output, errors = run.communicate()
            finally:
                run.terminate()
        if run.returncode == 2 and "pkg/scheduler/" in errors:
            return {"outcome": OUTCOMES[2]}
        if not output:
            raise RuntimeError(f"verify exited with {run.returncode}:\n{errors}")
        report = json.loads(output)
        details = [f"{fault['stage']}: {fault['subject']}" for fault in report["faults"]]
        return {"outcome": OUTCOMES[run.returncode], "seconds": report["seconds"],
                "detail": next(iter(details + report["undecided"]), "")}

    def record(self, name: str, result: Json) -> None:
        self.results[name] = result
        partial = self.log.with_suffix(".partial")
        partial.write_text(json.dumps(self.results, indent=2) + "\n")
        partial.replace(self.log)

    def require_control(self) -> None:
        """A verify that failed every tree would catch every mutant."""
        if "unchanged" not in self.results or self.arguments.retry:
            result = self.verify()
            if result["outcome"] != "survived":
                raise RuntimeError(f"verify does not pass the unchanged tree: {result}")
            self.record("unchanged", result)

    def result_of(self, mutant: Mutant) -> Json:
        outcome = self.results.get(mutant.name, {}).get("outcome")
        if outcome is None or (self.arguments.retry and outcome in ("survived", "inconclusive")):
            text = (self.original / mutant.file).read_text(encoding="utf-8")
            try:
                (self.copy / mutant.file).write_text(mutant.applied_to(text), encoding="utf-8")
                self.record(mutant.name, self.verify())
            finally:
                (self.copy / mutant.file).write_text(text, encoding="utf-8")
        return self.results[mutant.name]


def main(arguments: argparse.Namespace) -> int:
    experiment = Experiment(arguments)
    experiment.require_control()
    reasons = json.loads((HERE / "equivalent_mutants.json").read_text()).get(arguments.version, {})
    remaining = shuffled_by_area(all_mutants(experiment.original), arguments.seed)
    tally: Counter[str] = Counter()
    for area in islice(cycle(AREAS), arguments.count):
        mutant = next((one for one in remaining[area]
                       if experiment.result_of(one)["outcome"] != OUTCOMES[2]), None)
        if mutant is None:
            raise RuntimeError(f"there are too few mutants in the area {area}; lower --count")
        result = experiment.results[mutant.name]
        outcome, detail = result["outcome"], result["detail"]
        if outcome == "survived" and mutant.name in reasons:
            outcome, detail = "set aside", reasons[mutant.name]
        tally[outcome] += 1
        print(f"{outcome:12} {area:12} {mutant.name} in {mutant.function}\n{'':25} "
              f"{detail or mutant.mutated.strip() or 'the line is dropped'}", flush=True)
    counted = tally.total() - tally["set aside"]
    print(f"verify caught {tally['caught']} of {counted} mutants; {tally['set aside']} more "
          "change no behaviour, and are set aside.")
    return 0 if counted and 100 * tally["caught"] >= TARGET_PERCENT * counted else 1


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main(parse_arguments()))
    except RuntimeError as error:
        print(f"mutants: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(3)

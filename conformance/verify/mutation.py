"""Finds the one-line mutations of a Kubernetes tree, and draws them in a seeded order.

The source is formatted by gofmt, so its functions and statements can be found line by line. A line
that only logs, locks, records a metric or passes an error on is never mutated.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PLUGINS = "pkg/scheduler/framework/plugins"
QUEUE = "pkg/scheduler/backend/queue"
PLUGIN_FOLDERS = """interpodaffinity nodeaffinity nodedeclaredfeatures nodename nodeports
    noderesources nodeunschedulable nodevolumelimits podtopologyspread schedulinggates
    tainttoleration""".split()
# Of every ten mutants, five are in hints, two in registrations and three in the queue.
AREAS = ["hint", "queue", "hint", "registration", "hint", "queue", "hint", "registration", "hint",
         "queue"]

IGNORED = re.compile(r"^\s*//|[lL]ogger(V\w*)?\.|klog\.KObj|HandleError|[mM]etric|[lL]ock\(\)"
                     r"|err [!=]= nil|, (err|fmt\.Errorf\(.*)$")
# Each operator is a pattern and its replacement, and yields one mutant for each match in a line.
IN_CODE = {
    "negate-condition": (r"^(\s*(?:\} else )?if (?:.*; )?)([^;]*) \{$", r"\1!(\2) {"),
    "and-to-or": (r" &&", " ||"),
    "or-to-and": (r" \|\|", " &&"),
    "greater-to-at-least": (r" > ", " >= "),
    "queue-to-skip": (r"return fwk\.Queue,", "return fwk.QueueSkip,"),
    "skip-to-queue": (r"return fwk\.QueueSkip,", "return fwk.Queue,"),
    "true-to-false": (r"(return|=) true$", r"\1 false"),
    "false-to-true": (r"(return|=) false$", r"\1 true"),
    "strategy-to-skip": (r"(return|=) queue(AfterBackoff|Immediately)$", r"\1 queueSkip"),
    "skip-to-strategy": (r"(return|=) queueSkip$", r"\1 queueAfterBackoff"),
    "continue-to-break": (r"\tcontinue$", "\tbreak"),
    "drop-statement": (r"^\t+(return|break|[\w.]+\(.*\)|\S+ = .*[^{(,|&]|\S+\+\+)$", ""),
}
IN_REGISTRATIONS = {
    "drop-action": (r"fwk\.\w+ \| ", ""),
    "drop-last-action": (r" \| fwk\.\w+\}", "}"),
    "drop-registration": (r"ActionType: [^}]+", "ActionType: 0"),
    "drop-hint": (r"QueueingHintFn: [\w.]+", "QueueingHintFn: nil"),
}


@dataclass(frozen=True)
class Function:
    file: str
    name: str
    first_line: int
    lines: list[str]

    def code(self) -> str:
        return "\n".join(line for line in self.lines if not line.lstrip().startswith("//"))

    def mentions(self, other: "Function") -> bool:
        return self is not other and bool(re.search(rf"\b{other.name}\b", self.code()))


@dataclass(frozen=True)
class Mutant:
    area: str
    file: str
    function: str
    line: int
    operator: str
    # Which match of the operator's pattern in the line is replaced, counting from 1.
    occurrence: int
    mutated: str

    @property
    def name(self) -> str:
        file = "/".join(Path(self.file).parts[-2:])
        return f"{file}:{self.line}:{self.operator}:{self.occurrence}"

    def applied_to(self, text: str) -> str:
        lines = text.split("\n")
        lines[self.line - 1] = self.mutated
        return "\n".join(lines)


def functions_in(tree: Path, folder: str) -> list[Function]:
    functions = []
    for file in sorted((tree / folder).glob("*.go")):
        text = "" if file.name.endswith("_test.go") else file.read_text(encoding="utf-8")
        for match in re.finditer(r"(?m)^func (?:\(.*?\) )?(\w+).*[^}\n]\n(?:.*\n)*?\}", text):
            functions.append(Function(f"{folder}/{file.name}", match[1],
                                      text.count("\n", 0, match.start()) + 1, match[0].split("\n")))
    return functions


def hints_among(functions: list[Function]) -> list[Function]:
    """The functions that return a hint, and the helpers that only they call."""
    hints = [one for one in functions if "fwk.QueueingHint," in one.lines[0]]
    while True:
        others = [one for one in functions if one not in hints]
        helpers = [one for one in others if any(hint.mentions(one) for hint in hints)
                   and not any(other.mentions(one) for other in others)]
        if not helpers:
            return hints
        hints += helpers


def handles_pods_in_flight(function: Function) -> bool:
    return bool(re.search(r"[iI]nFlight|\.[dD]one\(\w", function.code()))


def mutants_of(area: str, function: Function) -> Iterator[Mutant]:
    operators = IN_REGISTRATIONS if area == "registration" else IN_CODE
    for number, line in enumerate(function.lines[1:], function.first_line + 1):
        for operator, (pattern, replacement) in operators.items():
            matches = [] if IGNORED.search(line) else re.finditer(pattern, line)
            for occurrence, match in enumerate(matches, 1):
                mutated = line[:match.start()] + match.expand(replacement) + line[match.end():]
                yield Mutant(area, function.file, function.name, number, operator, occurrence,
                             mutated)


def all_mutants(tree: Path) -> list[Mutant]:
    sites = [("queue", one) for one in functions_in(tree, QUEUE) if handles_pods_in_flight(one)]
    for folder in PLUGIN_FOLDERS:
        functions = functions_in(tree, f"{PLUGINS}/{folder}")
        sites += [("hint", one) for one in hints_among(functions)]
        sites += [("registration", one) for one in functions if one.name == "EventsToRegister"]
    return [mutant for area, function in sites for mutant in mutants_of(area, function)]


def shuffled_by_area(mutants: list[Mutant], seed: int) -> dict[str, Iterator[Mutant]]:
    """The order depends only on the seed and on each mutant's name."""
    ordered = sorted(mutants, key=lambda one: random.Random(f"{seed} {one.name}").random())
    return {area: iter([one for one in ordered if one.area == area]) for area in AREAS}

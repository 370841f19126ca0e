"""What a run has found, as text, as files and as an exit code."""

import json
import re
import shlex
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from program import Json

EXIT_CODES = {"holds": 0, "violated": 1, "inconclusive": 3}
# One mistake in the queue can fail a hundred cases. The report's file lists them all.
MOST_FAULTS_SHOWN = 10
# A fault's command has this word where the file of its scenario goes.
SCENARIO_FILE = "{scenario}"


@dataclass(frozen=True)
class Fault:
    stage: str
    subject: str
    summary: str
    scenario: Json | None
    command: list[str]


@dataclass
class Report:
    release: str
    # The description of each defect that the tree fixes, by its id.
    fixed: dict[str, str] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    seconds: float = 0

    @property
    def verdict(self) -> str:
        return "violated" if self.faults else "inconclusive" if self.undecided else "holds"


def clear(folder: Path) -> None:
    """Removes the files of the previous report, and nothing else."""
    index = folder / "report.json"
    try:
        names = [one["file"] for one in json.loads(index.read_text())["faults"] if one["file"]]
    except (OSError, ValueError, KeyError, TypeError):
        return
    for name in names:
        (folder / Path(name).name).unlink(missing_ok=True)
    index.unlink()


def save_fault(fault: Fault, folder: Path) -> Json:
    file = None
    if fault.scenario:
        stem = re.sub(r"[^\w-]+", "-", f"{fault.stage}-{fault.subject}")[:100]
        file, number = folder / f"{stem}.json", 1
        while file.exists():
            number += 1
            file = folder / f"{stem}-{number}.json"
        file.write_text(json.dumps(fault.scenario, indent=2) + "\n")
    words = [str(file) if word == SCENARIO_FILE else word for word in fault.command]
    return {"stage": fault.stage, "subject": fault.subject, "summary": fault.summary,
            "file": file and str(file), "command": shlex.join(words)}


def save(report: Report, folder: Path) -> Json:
    """Writes each fault's scenario and report.json, and returns the content of the latter."""
    saved = {"verdict": report.verdict, "release": report.release, "fixed": report.fixed,
             "faults": [save_fault(fault, folder) for fault in report.faults],
             "notes": report.notes, "undecided": list(dict.fromkeys(report.undecided)),
             "counts": report.counts, "seconds": round(report.seconds, 1)}
    (folder / "report.json").write_text(json.dumps(saved, indent=2) + "\n")
    return saved


def text_of(saved: Json, folder: Path) -> str:
    lines = []
    for fault in saved["faults"][:MOST_FAULTS_SHOWN]:
        lines += [f"New fault ({fault['stage']}): {fault['subject']}", f"  {fault['summary']}"]
        lines += [f"  Scenario: {fault['file']}"] if fault["file"] else []
        lines += [f"  Again:    {fault['command']}", ""]
    if len(saved["faults"]) > MOST_FAULTS_SHOWN:
        lines += [f"{folder / 'report.json'} has all {len(saved['faults'])} faults.", ""]
    lines += [f"Good news:      the tree fixes {one}: {description}"
              for one, description in saved["fixed"].items()]
    lines += [f"Note:           {note}" for note in saved["notes"]]
    lines += [f"Undecided:      {reason}" for reason in saved["undecided"][:MOST_FAULTS_SHOWN]]
    ran = ", ".join(f"{count:,} {what}" for what, count in saved["counts"].items())
    lines += [f"Compared with:  {saved['release']}", f"Ran:            {ran or 'nothing'}",
              f"Verdict:        {saved['verdict']}, {saved['seconds']} s"]
    return "\n".join(lines)

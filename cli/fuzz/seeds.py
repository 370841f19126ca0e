"""Writes a seed corpus for readers_fuzz.cpp, from the project's own files.

Usage: seeds.py files|expressions|protocol FOLDER
"""

import json
import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[2]


def files() -> Iterator[str]:
    for pattern in ("corpus/**/*.yaml", "reference/plugins/*/*.yaml", "corpus/scenarios/*/a*.json"):
        yield from (path.read_text() for path in sorted(ROOT.glob(pattern)))
    yield from (json.dumps(json.loads(path.read_text()))
                for path in sorted(ROOT.glob("corpus/defects/*1.json")))


def expressions() -> Iterator[str]:
    for text in files():
        yield from re.findall(r"^ +(?:reject|queue|skip|\w+\(.*?\)): \"?([^>\"].*?)\"?$",
                              text, re.M)


def protocol() -> Iterator[str]:
    for path in sorted(ROOT.glob("corpus/scenarios/*/*.json")):
        case = json.loads(path.read_text())
        start = {key: case[key] for key in ("level", "config", "scripts") if key in case}
        requests = [{"hello": {"protocol": 1}}, {"start": start}, *case["steps"]]
        yield "".join(json.dumps({"id": i, **one}) + "\n" for i, one in enumerate(requests))


def main() -> None:
    reader, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    seeds = {"files": files, "expressions": expressions, "protocol": protocol}[reader]
    for number, text in enumerate(seeds()):
        (folder / f"seed-{number}").write_text(text)


if __name__ == "__main__":
    main()

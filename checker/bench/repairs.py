"""Measures `prove --fix` on the in-tree plugins: repairs.py BUILD_FOLDER.

Each plugin is repaired twice: as it is in the newest release, and with its `events` removed. The
hints from the latter are then compared with the plugin's own, on 10,000 random changes.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD = Path(sys.argv[1])
IN_TREE = Path("reference/plugins/in_tree")


def seconds_to_repair(plugin: str | Path, release: str, fixed: Path) -> str:
    started = time.monotonic()
    subprocess.run([BUILD / "schedcheck", "prove", plugin, "--release", release, "--fix", fixed],
                   stdout=subprocess.DEVNULL, check=False)
    if not fixed.exists():
        sys.exit(f"{plugin} was not repaired on {release}")
    return f"{time.monotonic() - started:.0f}"


def without_hints(text: str) -> str:
    """Drops the top-level keys that hold registrations, with all that is indented under them."""
    kept, is_dropped = [], False
    for line in text.splitlines(keepends=True):
        if line[0].isalpha():
            is_dropped = line.startswith(("events:", "history:", "defects:"))
        if not is_dropped:
            kept.append(line)
    return "".join(kept)


def main(folder: Path) -> None:
    names = [path.stem for path in sorted(IN_TREE.glob("*.yaml"))
             if "\neffects:" not in path.read_text()]
    seconds = {}
    for name in names:
        bare = folder / f"{name}.bare.yaml"
        bare.write_text(without_hints((IN_TREE / f"{name}.yaml").read_text()))
        seconds[name] = [seconds_to_repair(name, "1.37", folder / f"{name}.own.yaml"),
                         seconds_to_repair(bare, "ideal", folder / f"{name}.yaml")]
    files = [folder / f"{name}.yaml" for name in names]
    print("plugin, seconds to repair, seconds from no hints, changes that meet a rejected pod, "
          "needless wake-ups (derived, 1.37, ideal), lost ones (the same)")
    for line in subprocess.check_output([BUILD / "hint-rates", "10000", *files]).splitlines():
        row = json.loads(line)
        counts = [str(row[side][key]) for key in ("needless", "lost")
                  for side in ("file", "inTree", "ideal")]
        cells = [row["plugin"], *seconds[row["plugin"]], str(row["file"]["rejected"]), *counts]
        print("| " + " | ".join(cells) + " |")


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
